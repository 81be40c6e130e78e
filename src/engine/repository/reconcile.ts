// Brings the store in line with a project's repository, before any other step of that project: when
// an engine starts, and after a move, a new clone, a gc or a setback.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf, Refusal } from "../../core/refusal";
import { markFile } from "../../git/identity";
import { findRepository } from "../../git/repository";
import type { Project } from "../../store/projects";
import { fingerprint } from "../../system/fingerprint";
import { raiseSignal } from "../../system/signal";
import type { Line } from "../line";
import { repositoryOf } from "../site";
import { logEvent } from "../transitions";
import { isAway } from "./presence";
import { adopt, recognise } from "./recognise";
import { bundleWaitingWork, recordLandings, recoverWork, standsStill } from "./work";
import { relinkWorktrees } from "./worktrees";

/** A gc writes the first two. A clone that is being made writes the last when it is whole. */
const SIGNS_OF_GC = ["packed-refs", "objects/info/packs"];
const SIGNS_OF_CLONE = ["HEAD", "refs/heads", "index"];

/** By project, what was so when it was last reconciled. */
const seen = new WeakMap<Line["store"], Map<number, Set<string>>>();

/** Any new one is a reason to look. A setback may come of a commit that git has pruned. */
function signsOf({ store }: Line, project: Project): string[] {
  const { id, uid, root, gitDir } = project;
  const names = isAway(project) ? SIGNS_OF_CLONE : SIGNS_OF_GC;
  const files = [markFile(gitDir, uid), ...names.map((name) => join(gitDir, name))];
  const tasks = store.tasks.open().filter(({ projectId }) => projectId === id);
  return [
    `${root} ${gitDir} ${fingerprint(files)}`,
    ...tasks.flatMap(({ id: task, progress: { setbacks } }) =>
      setbacks > 0 ? `setback ${setbacks} of ${task}` : [],
    ),
    ...tasks.filter(standsStill).map(({ progress }) => `waiting ${progress.work?.commit}`),
  ];
}

export function needsReconciling(line: Line, project: Project): boolean {
  const known = seen.get(line.store)?.get(project.id);
  return !known || signsOf(line, project).some((sign) => !known.has(sign));
}

/** Takes up a new clone in the old place. One that lies elsewhere is found by a command run there. */
async function lookInPlace(line: Line, project: Project): Promise<void> {
  if (!existsSync(project.root) || !existsSync(project.gitDir)) return;
  const { git } = repositoryOf(line, project);
  const repository = await findRepository(project.root, git.env).catch((error: unknown) => {
    if (error instanceof Refusal) return undefined;
    throw error;
  });
  if (repository?.gitDir !== project.gitDir) return;
  if ((await recognise(line, repository))?.id === project.id)
    await adopt(line, project, repository);
}

async function compare(line: Line, projectId: number): Promise<void> {
  const before = line.store.projects.get(projectId);
  if (before.origins === null || isAway(before)) await lookInPlace(line, before);
  const project = line.store.projects.get(projectId);
  if (isAway(project)) return;
  const repository = repositoryOf(line, project);
  await recordLandings(line, project, repository.git);
  await recoverWork(line, project, repository.git);
  await relinkWorktrees(line, project, repository);
  await bundleWaitingWork(line, project, repository.git);
}

/** A failure holds nothing up. Any step that it matters to has a setback, which brings another try. */
export async function reconcile(line: Line, project: Project): Promise<void> {
  const signs = new Set(signsOf(line, project));
  await compare(line, project.id).catch((error: unknown) => {
    const text = `The store could not be compared with the repository. ${messageOf(error)}`;
    logEvent(line, { projectId: project.id, taskId: null }, text);
  });
  seen.set(line.store, (seen.get(line.store) ?? new Map()).set(project.id, signs));
  // The project's other steps have waited for this one, which may have written nothing.
  raiseSignal(line.home.signals);
}
