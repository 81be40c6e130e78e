import * as vscode from "vscode";
import { parsePlan } from "../../core/plans/parser";
import { Refusal } from "../../core/refusal";
import { showTask } from "../../engine/api/views/tasks";
import { digest } from "../../system/fingerprint";
import { askToChoose } from "../state/apply-command";
import type { Project } from "../state/project";
import { type Edited, Edits } from "./edits";

const LENS = {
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
    this.#edits = new Edits(storage, { folder: "plans", name: "Edit Plan", lens: LENS });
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
        const next = 'Run "Millwright: Edit Plan" again, and copy your changes over.';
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
