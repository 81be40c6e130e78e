// What a front end offers the operator while they are adding a task.
import { unlessRefused } from "../../../core/refusal";
import { canLand } from "../../../core/workflows/workflow";
import { currentBranch } from "../../../git/branches";
import { targetBranches } from "../../filing/branches";
import type { HomeContext } from "../../state/context";
import { openProject, type ProjectContext } from "../../state/project-context";

/** `change` is input for `add`, or for `amend` once the task is queued. */
export type Offer = { because: string; action: string; change: { onto: string } };

export type Draft = { workflow?: string; onto?: string; key?: string };

/** `current` is the branch that is checked out, if a task can land on it. */
export type Branches = { trunk: string; current: string | undefined; all: string[] };

function branchesIn(context: ProjectContext): Branches {
  const all = targetBranches(context);
  const checkedOut = currentBranch(context.repository);
  return { trunk: context.trunk, current: all.find((name) => name === checkedOut), all };
}

export function branchesOf(context: HomeContext, projectId: number): Branches {
  return branchesIn(openProject(context, projectId));
}

function branchOffers(context: ProjectContext): Offer[] {
  const { trunk, current = trunk } = branchesIn(context);
  if (current === trunk) return [];
  const because = `You are on ${current}, but the task builds on ${trunk} and lands there.`;
  return [{ because, action: `Use ${current}`, change: { onto: current } }];
}

/** A fault in the config or the draft is left for `add` to report. */
export function offersFor(homeContext: HomeContext, projectId: number, draft: Draft): Offer[] {
  if (draft.key !== undefined && homeContext.store.tasks.withKey(projectId, draft.key)) return [];
  const context = unlessRefused(() => openProject(homeContext, projectId));
  const workflow = context?.definitions.workflows.get(draft.workflow ?? "feature");
  if (!context || !workflow || !canLand(workflow)) return [];
  return draft.onto === undefined ? branchOffers(context) : [];
}
