import type * as vscode from "vscode";
import { sections } from "../../core/markdown";
import { Refusal } from "../../core/refusal";
import type { Contract } from "../../core/contract";
import { showTask } from "../../engine/api/views/tasks";
import type { Project, TaskRef } from "../state/project";
import { Edits } from "./edits";
import { CRITERIA, listSection, takeList } from "./list-section";

const PERMISSIONS = "New permissions";
const LENS = {
  title: "$(check)\u00a0Amend the Task",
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
    this.#edits = new Edits(storage, { folder: "amendments", name: "Amend Task", lens: LENS });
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
        const next = 'Run "Millwright: Amend Task" again, and copy your changes over.';
        throw new Refusal(`#${id} has been amended since you began.`, next);
      }
      apply({ project, id, contract: contractIn(text) });
    });
  }

  dispose(): void {
    this.#edits.dispose();
  }
}
