// Where a landed task's change is now. A rebase gives its commit a new id, and a gc takes the old one.
import { unlessRefused } from "../../core/refusal";
import type { Task } from "../../core/tasks/task";
import { changedFiles } from "../../git/diffs";
import type { Git } from "../../git/git";
import { presentAmong } from "../../git/identity";
import { landingsIn } from "../../git/landed";
import { contains, upstreamRef } from "../../git/remote";
import type { Store } from "../../store/store";
import type { HomeContext } from "./context";
import { openProject, repositoryWithId } from "./project-context";

export type Span = { before: string; after: string };

const single = (commit: string): Span => ({ before: `${commit}^`, after: commit });

export function targetOf(context: HomeContext, { target, projectId }: Task): string {
  return (
    target ??
    unlessRefused(() => openProject(context, projectId).trunk) ??
    context.store.projects.get(projectId).defaultTrunk
  );
}

/** Where a task may have landed: here, or on the forge. One of them may not exist. */
export const refsOf = (trunk: string): string[] => [`refs/heads/${trunk}`, upstreamRef(trunk)];

/** As it landed, or else as it was last built, if git still has either. */
async function original(git: Git, task: Task, landed: Span): Promise<Span | undefined> {
  const { work } = task.build;
  const spans = [landed, ...(work ? [{ before: work.base.commit, after: work.commit }] : [])];
  const commits = spans.map(({ after }) => after);
  const present = await presentAmong(git, commits);
  return spans.find(({ after }) => present.has(after));
}

/** Whether other work has been squashed into the commit, which must not be shown or reverted. */
async function hasGrown(
  store: Store,
  git: Git,
  task: Task,
  { before, after }: Span,
): Promise<boolean> {
  const own = store.footprints.of(task.id)?.paths;
  if (!own) return false;
  const files = await changedFiles(git, { commit: after, base: { commit: before } });
  return files.some(({ path }) => !own.includes(path));
}

/** Undefined if the task has not landed, or git has nothing left that is its change alone. */
export async function landedChange(context: HomeContext, task: Task): Promise<Span | undefined> {
  const { commit } = task;
  if (commit === null) return undefined;
  const { git } = repositoryWithId(context, task.projectId);
  const since = context.store.pullRequests.latest(task.id)?.trunkBefore;
  const landed = { before: since ?? `${commit}^`, after: commit };
  const trunks = refsOf(targetOf(context, task));
  for (const trunk of trunks) if (await contains(git, trunk, commit)) return landed;

  const [onTrunk] = (await landingsIn(git, ["--ignore-missing", ...trunks], [task])) ?? [];
  const [found] = onTrunk ? [onTrunk] : ((await landingsIn(git, ["--branches"], [task])) ?? []);
  // A pull request that was merged commit by commit has no one commit that is all of it.
  const rewritten = found && !found.isShared && !since ? single(found.commit) : undefined;
  if (rewritten && !(await hasGrown(context.store, git, task, rewritten))) return rewritten;
  return (await original(git, task, landed)) ?? rewritten;
}
