import * as vscode from "vscode";
import * as z from "zod";
import { sections } from "../../core/markdown";
import { closeTabs } from "../panels/panel";
import { CRITERIA, listSection, takeList } from "./list-section";

/** The menus in package.json know the draft by this name. */
const FILE_NAME = "New Task.millwright.md";

const PURPOSE = "draftPurpose";

/** The options that the operator had chosen before opening the draft. */
const purposeSchema = z
  .object({
    /** The key of the project, whose tasks `after` names. */
    project: z.string(),
    workflow: z.string(),
    items: z.array(z.string()),
    reads: z.array(z.string()),
    priority: z.number(),
    after: z.array(z.number()),
    onto: z.string(),
  })
  .partial()
  .catch({});
type Purpose = z.infer<typeof purposeSchema>;
export type Written = { title: string; body: string; criteria: string[] } & Purpose;

/** The first non-blank line is the title, with or without a "#". */
function split(text: string): Written {
  const [first = "", ...rest] = text.trim().split(/\r?\n/);
  const { rest: body, items: criteria = [] } = takeList(rest.join("\n"), CRITERIA);
  return { title: first.replace(/^#+(\s+|$)/, ""), body, criteria };
}

function joined({ title, body, criteria }: Written): string {
  if (title === "" && body === "" && criteria.length === 0) return "";
  const list = criteria.length > 0 && listSection(CRITERIA, criteria);
  return `# ${title}\n\n${sections(body, list)}`;
}

/** A button and a hint above the first line of the files with such a name. */
export function submitLenses(
  name: string,
  { hint, ...button }: vscode.Command & { hint: string },
): vscode.Disposable {
  const top = new vscode.Range(0, 0, 0, 0);
  const lenses = [button, { title: hint, command: "" }].map((one) => new vscode.CodeLens(top, one));
  const provider = { provideCodeLenses: () => lenses };
  return vscode.languages.registerCodeLensProvider({ pattern: `**/${name}` }, provider);
}

export function closeTabsOf(uri: vscode.Uri): Promise<void> {
  return closeTabs(
    ({ input }) => input instanceof vscode.TabInputText && input.uri.path === uri.path,
  );
}

/** The draft of a new task. It is a file, so it survives a refusal, a reload or a crash. */
export class Draft implements vscode.Disposable {
  readonly #uri: vscode.Uri;
  readonly #lens: vscode.Disposable;

  constructor(
    storage: vscode.Uri,
    private readonly memory: vscode.Memento,
  ) {
    this.#uri = vscode.Uri.joinPath(vscode.Uri.file(storage.fsPath), FILE_NAME);
    this.#lens = submitLenses(FILE_NAME, {
      title: "$(add)\u00a0Add to Queue",
      command: "millwright.submitDraft",
      hint: `The first line is the title. A last list under "## ${CRITERIA}" gives the criteria.`,
    });
  }

  /** Opens the draft, appending `start` to any unfinished text. */
  async open(start?: Written): Promise<void> {
    const document = await this.#document();
    const editor = await vscode.window.showTextDocument(document, { preview: false });
    const whole = new vscode.Range(0, 0, document.lineCount, 0);
    const earlier = document.getText().replace(/^#\s*$/, "");
    if (start || earlier.trim() === "")
      await this.memory.update(PURPOSE, purposeSchema.parse(start));
    const addition = start && joined(start);
    const text = [earlier, addition].filter(Boolean).join("\n\n") || "# ";
    await editor.edit((edit) => edit.replace(whole, text));
    const end = document.positionAt(text.length);
    editor.selection = new vscode.Selection(end, end);
  }

  async read(): Promise<Written> {
    const document = await this.#document();
    await document.save();
    return { ...split(document.getText()), ...purposeSchema.parse(this.memory.get(PURPOSE)) };
  }

  /** Clears the draft, unless the operator has changed it since it was queued. */
  async discard(queued: Written): Promise<void> {
    if (JSON.stringify(await this.read()) !== JSON.stringify(queued)) return;
    const document = await this.#document();
    const edit = new vscode.WorkspaceEdit();
    edit.delete(this.#uri, new vscode.Range(0, 0, document.lineCount, 0));
    await vscode.workspace.applyEdit(edit);
    await document.save();
    await this.memory.update(PURPOSE, undefined);
    await closeTabsOf(this.#uri);
  }

  dispose(): void {
    this.#lens.dispose();
  }

  async #document(): Promise<vscode.TextDocument> {
    const { fs } = vscode.workspace;
    await fs.stat(this.#uri).then(undefined, () => fs.writeFile(this.#uri, new Uint8Array()));
    return vscode.workspace.openTextDocument(this.#uri);
  }
}
