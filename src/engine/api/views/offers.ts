// What a front end offers the operator while they are adding a task.
import { unlessRefused } from "../../../core/refusal";
import type { Words } from "../../../core/tasks/own-words";
import { canLand } from "../../../core/workflows/workflow";
import { currentBranch } from "../../../git/branches";
import { openOnto, targetBranches } from "../../filing/branches";
import { type Permission, permissionsAskedFor } from "../../filing/permissions";
import type { HomeContext } from "../../state/context";
import { openProject, type ProjectContext } from "../../state/project-context";

/** `change` is input for `add`, or for `amend` once the task is queued. */
export type Offer = {
  because: string;
  action: string;
  change: { onto?: string; allow?: string[] };
};

export type Draft = Words & { allow?: string[]; workflow?: string; onto?: string; key?: string };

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

/** The folders of the projects that a task of this one could be given to read. */
export function otherProjects({ store }: HomeContext, projectId: number): string[] {
  return store.projects.all().flatMap(({ id, root }) => (id === projectId ? [] : root));
}

/** Undefined if the task lands nothing, is queued already, or has a fault for `add` to report. */
function contextFor(
  homeContext: HomeContext,
  projectId: number,
  { key, onto, workflow: name = "feature" }: Draft,
): ProjectContext | undefined {
  if (key !== undefined && homeContext.store.tasks.withKey(projectId, key)) return undefined;
  const context = unlessRefused(() => openOnto(homeContext, projectId, onto));
  const workflow = context?.definitions.workflows.get(name);
  return workflow && canLand(workflow) ? context : undefined;
}

export function branchOffers(homeContext: HomeContext, projectId: number, draft: Draft): Offer[] {
  const context = draft.onto === undefined && contextFor(homeContext, projectId, draft);
  if (!context) return [];
  const { trunk, current = trunk } = branchesIn(context);
  if (current === trunk) return [];
  const because = `You are on ${current}, but the task builds on ${trunk} and lands there.`;
  return [{ because, action: `Use ${current}`, change: { onto: current } }];
}

function offerOf({ kind, name }: Permission): Offer {
  const what = kind === "tests" ? `Taking a test out of ${name}` : `The new dependency ${name}`;
  const permission = `${kind}:${name}`;
  const because = `${what} would wait for your vote.`;
  return { because, action: `Allow ${permission}`, change: { allow: [permission] } };
}

/** The draft must be in the operator's own words. */
export async function permissionOffers(
  homeContext: HomeContext,
  projectId: number,
  draft: Draft,
): Promise<Offer[]> {
  const context = contextFor(homeContext, projectId, draft);
  return context ? (await permissionsAskedFor(context, draft)).map(offerOf) : [];
}
