// Keeps what a session left in its worktree: a builder's edits, or what set-up installed.
import { existsSync } from "node:fs";
import { rename } from "node:fs/promises";
import { join } from "node:path";
import { isDependencyFile } from "../../../core/changes/dependency-files";
import { messageOf, obstacleText, Refusal } from "../../../core/refusal";
import { park } from "../../../core/tasks/moves";
import { forOperator, type Wait } from "../../../core/tasks/wait";
import type { Ending } from "../../../core/workflows/session";
import { madeBySetup } from "../../../git/copies";
import { changedFiles } from "../../../git/diffs";
import { SavedSetup } from "../../../git/saved-setup";
import { snapshotWork } from "../../../git/snapshot";
import { isWhole, type Place } from "../../../git/worktree";
import type { Session } from "../../../store/sessions";
import type { Worktree } from "../../../store/worktrees";
import { saysDiskIsFull } from "../../../system/disk";
import type { GitContext, HomeContext } from "../../state/context";
import { repositoryWithId } from "../../state/project-context";
import { isRepositoryMissing } from "../../state/repository-presence";
import { logEvent, moveTask } from "../../state/transitions";
import { commitEdits, type Edits, recordWork } from "../../worktrees/edits";
import { holdEdits, placeOf } from "../../worktrees/pool";
import type { Collected } from "../executor";

const SNAPSHOT_TRIES = 3;

type Ended = { session: Session; ending: Ending; worktree: Worktree; place: Place };

function snapshot(context: GitContext, taskId: number, ended: Ended): Promise<Edits> {
  const { kept, lease } = ended.worktree;
  return commitEdits(context, taskId, ended, (repository, base) =>
    snapshotWork(repository, ended.place, { base, kept, copied: lease?.copied ?? [] }),
  );
}

/** Edits that git cannot take are moved out of the pool, where the next task would wipe them. */
async function salvage(
  context: Pick<HomeContext, "home">,
  { session, place }: Ended,
  error: unknown,
): Promise<Wait> {
  const folder = join(context.home.worktrees, `salvaged-from-session-${session.uid}`);
  if (existsSync(place.path)) await rename(place.path, folder);
  const kept = existsSync(folder) ? `Its files are in ${folder}.` : "Its worktree is gone.";
  return forOperator({
    because: `The builder's edits could not be snapshotted. ${messageOf(error)}`,
    next: `${kept} ${error instanceof Refusal ? error.next : "Retry to go on from the snapshot before."}`,
  });
}

/**
 * A builder that edits a manifest has probably installed it too, which the next must not inherit. Nor
 * must it inherit edits to a submodule that set-up has filled, which no reset undoes.
 */
async function changesInstall(
  context: GitContext,
  { session, worktree }: Ended,
  { work, losses }: Edits,
): Promise<boolean> {
  if (worktree.setupStamp === null) return false;
  if (losses.some(({ kind }) => kind === "submodule")) return true;
  const { git } = repositoryWithId(context, session.projectId);
  return (await changedFiles(git, work)).some(({ path }) => isDependencyFile(path));
}

/** Snapshots the builder's edits however it ended. Returns the writes that go with the ending. */
async function keepEdits(context: HomeContext, taskId: number, ended: Ended): Promise<() => void> {
  if (isRepositoryMissing(context.store.projects.get(ended.session.projectId)))
    return () => holdEdits(context, taskId, ended.worktree);
  let failure: unknown;
  for (let tries = 0; tries < SNAPSHOT_TRIES; tries++) {
    try {
      const edits = await snapshot(context, taskId, ended);
      const isInstallStale = await changesInstall(context, ended, edits);
      return () => {
        recordWork(context, taskId, edits);
        if (isInstallStale) context.store.worktrees.update(ended.worktree.id, { setupStamp: null });
      };
    } catch (error) {
      // The session stays open, and this is tried again.
      if (saysDiskIsFull(messageOf(error))) throw error;
      failure = error;
    }
  }
  const task = context.store.tasks.get(taskId);
  const wait = await salvage(context, ended, failure);
  return () =>
    task.state === "running"
      ? moveTask(context, task, (now) => park(now, wait))
      : logEvent(context, ended.session, obstacleText(wait));
}

async function keepInstall(
  context: GitContext,
  setupStamp: string,
  { session, worktree, place }: Ended,
): Promise<() => void> {
  const repository = repositoryWithId(context, session.projectId);
  const kept = await new SavedSetup(repository, place.path).finish(() =>
    madeBySetup(repository, place, worktree.lease?.copied ?? []),
  );
  return () => context.store.worktrees.update(worktree.id, { setupStamp, kept });
}

async function keepOutputs(context: HomeContext, ended: Ended): Promise<(() => void) | undefined> {
  const { session, ending, worktree, place } = ended;
  if (session.edits && session.taskId !== null) return keepEdits(context, session.taskId, ended);
  const installing = worktree.lease?.installing;
  const succeeded = ending.outcome.kind === "exited" && ending.outcome.code === 0;
  if (installing === undefined || !succeeded || !isWhole(place)) return undefined;
  return keepInstall(context, installing, ended);
}

export async function collect(
  context: HomeContext,
  session: Session,
  ending: Ending,
): Promise<Collected> {
  const worktree = context.store.worktrees.get(session.worktreeId);
  const place = placeOf(context, context.store.projects.get(session.projectId), worktree);
  return { ending, record: await keepOutputs(context, { session, ending, worktree, place }) };
}
