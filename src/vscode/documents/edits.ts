// Amendments and plans, which the operator edits as files.
import * as vscode from "vscode";
import type { Contract } from "../../core/contract";
import { sections } from "../../core/markdown";
import { parsePlan } from "../../core/plans/table";
import { Refusal } from "../../core/refusal";
import { showTask } from "../../engine/api/views/tasks";
import { digest } from "../../system/fingerprint";
import { askToChoose } from "../state/apply-command";
import type { Project, TaskRef } from "../state/project";
import { closeTabsOf, submitLenses } from "./draft";
import { CRITERIA, listSection, takeList } from "./list-section";

type Edited = { project: Project; id: number; version: string };

type Kind = {
  folder: string;
  /** The command that opens one, and the start of each file's name. package.json knows it. */
  name: string;
  lens: Parameters<typeof submitLenses>[1];
};

/** Contracts or plans under edit. Each is a file, so it survives a refusal or a reload. */
class Edits implements vscode.Disposable {
  readonly #folder: vscode.Uri;
  readonly #lens: vscode.Disposable;
  readonly #name: string;
  readonly #address: RegExp;

  constructor(storage: vscode.Uri, { folder, name, lens }: Kind) {
    this.#folder = vscode.Uri.joinPath(vscode.Uri.file(storage.fsPath), folder);
    this.#lens = submitLenses(`${name} *.millwright.md`, lens);
    this.#name = name;
    this.#address = new RegExp(`/(\\w+)-v(\\w+)/${name} (\\d+)\\.millwright\\.md$`);
  }

  owns({ uri }: vscode.TextDocument): boolean {
    return this.#address.test(uri.path);
  }

  /** An unfinished edit of the same version is kept. */
  async open(edited: Edited, text: string): Promise<void> {
    const uri = this.#uriOf(edited);
    const { fs } = vscode.workspace;
    await fs.stat(uri).then(undefined, () => fs.writeFile(uri, Buffer.from(text)));
    await vscode.window.showTextDocument(uri, { preview: false });
  }

  /** What has been typed, saved or not, if an edit was begun. */
  async unfinished(edited: Edited): Promise<string | undefined> {
    return vscode.workspace.openTextDocument(this.#uriOf(edited)).then(
      (document) => document.getText(),
      () => undefined,
    );
  }

  /** Hands the active editor's text to `apply`, and discards it unless that throws. */
  async submit(
    projects: Project[],
    apply: (edited: Edited, text: string) => void,
  ): Promise<Edited> {
    const document = vscode.window.activeTextEditor?.document;
    const [, key, version = "", id] = this.#address.exec(document?.uri.path ?? "") ?? [];
    const project = projects.find((open) => digest([open.key]) === key);
    if (!document || !project)
      throw new Refusal(
        "This tab has nothing to submit.",
        `Choose "${this.#name}" in the menu of a task.`,
      );
    await document.save();
    const edited = { project, id: Number(id), version };
    apply(edited, document.getText());
    await closeTabsOf(document.uri);
    await vscode.workspace.fs.delete(document.uri);
    return edited;
  }

  dispose(): void {
    this.#lens.dispose();
  }

  /** The path encodes the project, task and version, so no other state has to survive a reload. */
  #uriOf({ project, id, version }: Edited): vscode.Uri {
    const folder = `${digest([project.key])}-v${version}`;
    return vscode.Uri.joinPath(this.#folder, folder, `${this.#name} ${id}.millwright.md`);
  }
}

const PERMISSIONS = "New permissions";
const AMENDMENT_LENS = {
  title: "$(check)\u00a0Save to the Task",
  command: "millwright.submitAmendment",
  hint: "The description, then the criteria, then permissions such as dependency:zod.",
};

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

export class Amendments implements vscode.Disposable {
  readonly #edits: Edits;

  constructor(storage: vscode.Uri) {
    this.#edits = new Edits(storage, {
      folder: "amendments",
      name: "Edit Task",
      lens: AMENDMENT_LENS,
    });
  }

  open({ project, task: { id } }: TaskRef): Promise<void> {
    const { body, criteria, contractVersion } = showTask(project.context, project.id, id);
    const lists = sections(listSection(CRITERIA, criteria), listSection(PERMISSIONS, []));
    const version = String(contractVersion);
    return this.#edits.open({ project, id, version }, `${body}\n\n${lists}`);
  }

  /** Hands the active editor's amendment to `apply`, and discards it unless that throws. */
  async submit(projects: Project[], apply: (amendment: Amendment) => void): Promise<void> {
    await this.#edits.submit(projects, ({ project, id, version }, text) => {
      if (showTask(project.context, project.id, id).contractVersion !== Number(version)) {
        const next = 'Choose "Edit Task" again, and copy your changes over.';
        throw new Refusal(`#${id} has been edited since you began.`, next);
      }
      apply({ project, id, contract: contractIn(text) });
    });
  }

  dispose(): void {
    this.#edits.dispose();
  }
}

const PLAN_LENS = {
  title: "$(check)\u00a0Use This Plan",
  command: "millwright.submitPlan",
  hint: "Under a task: after, size, value, criterion, follow, allow. Nothing is filed yet.",
};

function planOf(project: Project, id: number): (Edited & { plan: string }) | undefined {
  const { plan } = showTask(project.context, project.id, id).proceedings;
  return plan === null ? undefined : { project, id, plan, version: digest([plan]) };
}

/** Plans that the operator is editing, with errors marked as they type. */
export class Plans implements vscode.Disposable {
  readonly #edits: Edits;
  readonly #faults = vscode.languages.createDiagnosticCollection("millwright.plans");
  readonly #subscription: vscode.Disposable;

  constructor(storage: vscode.Uri) {
    this.#edits = new Edits(storage, { folder: "plans", name: "Edit Plan", lens: PLAN_LENS });
    this.#subscription = vscode.Disposable.from(
      this.#edits,
      this.#faults,
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.#check(document)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.#faults.delete(uri)),
    );
  }

  open(project: Project, id: number): Promise<void> {
    const now = planOf(project, id);
    if (!now) throw new Refusal(`#${id} has no plan yet.`, "Have it make one first.");
    return this.#edits.open(now, now.plan);
  }

  submit(projects: Project[], apply: (edited: Edited, plan: string) => void): Promise<Edited> {
    return this.#edits.submit(projects, (edited, plan) => {
      if (planOf(edited.project, edited.id)?.version !== edited.version) {
        const next = 'Choose "Edit Plan" again, and copy your changes over.';
        throw new Refusal(`The plan of #${edited.id} has changed since you began.`, next);
      }
      apply(edited, plan);
    });
  }

  /** Warns of an unsubmitted edit, since the operator may think that they are approving it. */
  async mayGoOn(project: Project, id: number): Promise<boolean> {
    const now = planOf(project, id);
    const typed = now && (await this.#edits.unfinished(now));
    if (!now || typed === undefined || typed.trim() === now.plan.trim()) return true;
    const [back, goOn] = ["Back to My Edits", "Go On Without Them"];
    const detail = 'To put them in, click "Use This Plan" in their tab.';
    const answer = await askToChoose("Your edits are not in the plan yet.", detail, back, goOn);
    if (answer === back) await this.open(project, id);
    return answer === goOn;
  }

  dispose(): void {
    this.#subscription.dispose();
  }

  #check(document: vscode.TextDocument): void {
    if (!this.#edits.owns(document)) return;
    const faults = parsePlan(document.getText()).faults.map(
      ({ line, message }) => new vscode.Diagnostic(document.lineAt(line - 1).range, message),
    );
    this.#faults.set(document.uri, faults);
  }
}
