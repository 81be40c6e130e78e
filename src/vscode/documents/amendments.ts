import * as vscode from "vscode";
import { sections } from "../../core/prompt";
import { Refusal } from "../../core/refusal";
import type { Contract } from "../../core/task";
import { showTask } from "../../engine/views/tasks";
import { digest } from "../../system/fingerprint";
import type { Project, TaskRef } from "../project";
import { closeTabsOf, submitLenses } from "./draft";
import { CRITERIA, listSection, takeList } from "./list-section";

const PERMISSIONS = "New permissions";
const HINT = "The description, then the criteria, then permissions such as dependency:zod.";
/** The path says what is amended, so that a reload loses nothing. package.json knows the name. */
const ADDRESS = /\/(\w+)-v(\d+)\/Amend Task (\d+)\.millwright\.md$/;

export type Amendment = { project: Project; id: number; contract: Contract };

function contractIn(text: string): Contract {
  const permissions = takeList(text, PERMISSIONS);
  const criteria = takeList(permissions.rest, CRITERIA);
  if (criteria.items)
    return { body: criteria.rest, criteria: criteria.items, allow: permissions.items ?? [] };
  throw new Refusal(
    "The lists at the end cannot be read.",
    `Keep the heading "${CRITERIA}", and put each item on one line that starts with "- ".`,
  );
}

/** Contracts that are being rewritten, each a file that outlives a refusal or a reload. */
export class Amendments implements vscode.Disposable {
  readonly #folder: vscode.Uri;
  readonly #lens = submitLenses("Amend Task *.millwright.md", {
    title: "$(check)\u00a0Amend the Task",
    command: "millwright.submitAmendment",
    hint: HINT,
  });

  constructor(storage: vscode.Uri) {
    this.#folder = vscode.Uri.joinPath(vscode.Uri.file(storage.fsPath), "amendments");
  }

  /** An unfinished amendment of the same version is kept. */
  async open({ project, task: { id } }: TaskRef): Promise<void> {
    const { body, criteria, contractVersion } = showTask(project.line, project.id, id);
    const version = `${digest([project.key])}-v${contractVersion}`;
    const uri = vscode.Uri.joinPath(this.#folder, version, `Amend Task ${id}.millwright.md`);
    const lists = sections(listSection(CRITERIA, criteria), listSection(PERMISSIONS, []));
    const text = Buffer.from(`${body}\n\n${lists}`);
    const { fs } = vscode.workspace;
    await fs.stat(uri).then(undefined, () => fs.writeFile(uri, text));
    await vscode.window.showTextDocument(uri, { preview: false });
  }

  /** Hands the active editor's amendment to `apply`, and discards it unless that throws. */
  async submit(projects: Project[], apply: (amendment: Amendment) => void): Promise<void> {
    const document = vscode.window.activeTextEditor?.document;
    const [, key, version, number] = ADDRESS.exec(document?.uri.path ?? "") ?? [];
    const project = projects.find((open) => digest([open.key]) === key);
    if (!document || !project)
      throw new Refusal("No amendment is being edited.", 'Run "Millwright: Amend Task".');
    await document.save();
    const id = Number(number);
    if (showTask(project.line, project.id, id).contractVersion !== Number(version)) {
      const next = 'Run "Millwright: Amend Task" again, and copy your changes over.';
      throw new Refusal(`#${id} has been amended since you began.`, next);
    }
    apply({ project, id, contract: contractIn(document.getText()) });
    await closeTabsOf(document.uri);
    await vscode.workspace.fs.delete(document.uri);
  }

  dispose(): void {
    this.#lens.dispose();
  }
}
