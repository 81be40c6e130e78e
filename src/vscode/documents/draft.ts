import * as vscode from "vscode";

/** The menus in package.json know the draft by this name. */
const FILE_NAME = "New Task.millwright.md";

export type Written = { title: string; body: string };

/** The first line that says anything is the title, as a heading or not. */
function split(text: string): Written {
  const [first = "", ...rest] = text.trim().split(/\r?\n/);
  return { title: first.replace(/^#+(\s+|$)/, ""), body: rest.join("\n").trim() };
}

/** A long description in the making. It is a file, so it outlives a refusal, a reload or a crash. */
export class Draft implements vscode.Disposable {
  readonly #uri: vscode.Uri;
  readonly #lens: vscode.Disposable;

  constructor(storage: vscode.Uri) {
    this.#uri = vscode.Uri.joinPath(vscode.Uri.file(storage.fsPath), FILE_NAME);
    const top = new vscode.Range(0, 0, 0, 0);
    const command = "millwright.submitDraft";
    const hint = "The first line is the title. The rest is the description.";
    this.#lens = vscode.languages.registerCodeLensProvider(
      { pattern: `**/${FILE_NAME}` },
      {
        provideCodeLenses: () => [
          new vscode.CodeLens(top, { title: "$(add)\u00a0Add to Queue", command }),
          new vscode.CodeLens(top, { title: hint, command: "" }),
        ],
      },
    );
  }

  /** An unfinished draft is kept, and whatever is handed in goes after it. */
  async open(start?: Written): Promise<void> {
    const document = await this.#document();
    const editor = await vscode.window.showTextDocument(document, { preview: false });
    const whole = new vscode.Range(0, 0, document.lineCount, 0);
    const earlier = document.getText().replace(/^#\s*$/, "");
    const addition = start && (start.title || start.body) && `# ${start.title}\n\n${start.body}`;
    const text = [earlier, addition].filter(Boolean).join("\n\n") || "# ";
    await editor.edit((edit) => edit.replace(whole, text));
    const end = document.positionAt(text.length);
    editor.selection = new vscode.Selection(end, end);
  }

  async read(): Promise<Written> {
    const document = await this.#document();
    await document.save();
    return split(document.getText());
  }

  /** Only if it still says what was queued: the operator may have typed on meanwhile. */
  async discard(queued: Written): Promise<void> {
    if (JSON.stringify(await this.read()) !== JSON.stringify(queued)) return;
    const document = await this.#document();
    const edit = new vscode.WorkspaceEdit();
    edit.delete(this.#uri, new vscode.Range(0, 0, document.lineCount, 0));
    await vscode.workspace.applyEdit(edit);
    await document.save();
    const isDraft = ({ input }: vscode.Tab): boolean =>
      input instanceof vscode.TabInputText && input.uri.path === this.#uri.path;
    const { tabGroups } = vscode.window;
    await tabGroups.close(tabGroups.all.flatMap(({ tabs }) => tabs.filter(isDraft)));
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
