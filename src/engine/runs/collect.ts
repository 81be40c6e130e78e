// Records how a session ended, and what it left in its worktree.
import { existsSync } from "node:fs";
import { rename } from "node:fs/promises";
import { join } from "node:path";
import { EMPTY_METER } from "../../core/capacity/meter";
import { commitMessage } from "../../core/changes/commit-message";
import { isDependencyFile } from "../../core/changes/dependency-files";
import { type Loss, withLosses } from "../../core/changes/losses";
import { messageOf, obstacleText, Refusal } from "../../core/refusal";
import { park, withProgress } from "../../core/tasks/moves";
import type { Change } from "../../core/tasks/task";
import { forOperator, type Wait } from "../../core/tasks/wait";
import type { Ending } from "../../core/workflows/session";
import { commitTree } from "../../git/changes";
import { keepWork } from "../../git/work-refs";
import { madeBySetup } from "../../git/copies";
import { changedFiles } from "../../git/diffs";
import type { Repository } from "../../git/repository";
import { type Snapshot, snapshotWork } from "../../git/snapshot";
import { isWhole, type Place } from "../../git/worktree";
import { SavedSetup } from "../../git/saved-setup";
import type { RemoteRun } from "../../store/remote-runs";
import type { Session } from "../../store/sessions";
import type { Worktree } from "../../store/worktrees";
import { saysDiskIsFull } from "../../system/disk";
import { noteEnding, noteMeter } from "../capacity/channels";
import { chargeFor } from "../capacity/charges";
import type { Line } from "../line";
import { isAway } from "../repository/presence";
import { holdEdits } from "../repository/worktrees";
import { withoutKnownSecrets } from "../secrets";
import { repositoryOf } from "../site";
import { logEvent, moveTask } from "../transitions";
import { bringBack, keptHere, noteWorker } from "../workers/returns";
import { placeOf, release } from "./pool";

const SNAPSHOT_TRIES = 3;

type Ended = { session: Session; ending: Ending; worktree: Worktree; place: Place };

type Edits = { work: Change; losses: Loss[] };

/** Makes the task's work of a builder's files, which `snapshotOn` gives. */
async function commitEdits(
  line: Line,
  taskId: number,
  { session, ending }: Pick<Ended, "session" | "ending">,
  snapshotOn: (repository: Repository, base: string) => Snapshot | Promise<Snapshot>,
): Promise<Edits> {
  const repository = repositoryOf(line, line.store.projects.get(session.projectId));
  const task = line.store.tasks.get(taskId);
  const base = task.progress.work?.base;
  if (!base) throw new Error(`Task ${taskId} ran a builder without a base.`);
  const { tree, losses } = await snapshotOn(repository, base.commit);
  const message = commitMessage(task, ending.model ?? session.model);
  const work = await commitTree(repository.git, { tree, base }, message);
  await keepWork(repository.git, task, work.commit);
  return { work, losses };
}

function snapshot(line: Line, taskId: number, ended: Ended): Promise<Edits> {
  const { kept, lease } = ended.worktree;
  return commitEdits(line, taskId, ended, (repository, base) =>
    snapshotWork(repository, ended.place, { base, kept, copied: lease?.copied ?? [] }),
  );
}

function recordWork(line: Line, taskId: number, { work, losses }: Edits): void {
  moveTask(line, line.store.tasks.get(taskId), (now) =>
    withProgress(now, { work, losses: withLosses(now.progress.losses, losses) }),
  );
}

/** Edits that git cannot take are moved out of the pool, where the next task would wipe them. */
async function salvage(line: Line, { session, place }: Ended, error: unknown): Promise<Wait> {
  const folder = join(line.home.worktrees, `salvaged-from-session-${session.uid}`);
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
  line: Line,
  { session, worktree }: Ended,
  { work, losses }: Edits,
): Promise<boolean> {
  if (worktree.setupStamp === null) return false;
  if (losses.some(({ kind }) => kind === "submodule")) return true;
  const { git } = repositoryOf(line, line.store.projects.get(session.projectId));
  return (await changedFiles(git, work)).some(({ path }) => isDependencyFile(path));
}

/** Whatever became of the builder, its edits are kept. Returns what to write with the ending. */
async function keepEdits(line: Line, taskId: number, ended: Ended): Promise<() => void> {
  if (isAway(line.store.projects.get(ended.session.projectId)))
    return () => holdEdits(line, taskId, ended.worktree);
  let failure: unknown;
  for (let tries = 0; tries < SNAPSHOT_TRIES; tries++) {
    try {
      const edits = await snapshot(line, taskId, ended);
      const isInstallStale = await changesInstall(line, ended, edits);
      return () => {
        recordWork(line, taskId, edits);
        if (isInstallStale) line.store.worktrees.update(ended.worktree.id, { setupStamp: null });
      };
    } catch (error) {
      // The session stays open, and this is tried again.
      if (saysDiskIsFull(messageOf(error))) throw error;
      failure = error;
    }
  }
  const task = line.store.tasks.get(taskId);
  const wait = await salvage(line, ended, failure);
  return () =>
    task.state === "running"
      ? moveTask(line, task, (now) => park(now, wait))
      : logEvent(line, ended.session, obstacleText(wait));
}

async function keepInstall(
  line: Line,
  setupStamp: string,
  { session, worktree, place }: Ended,
): Promise<() => void> {
  const repository = repositoryOf(line, line.store.projects.get(session.projectId));
  const kept = await new SavedSetup(repository, place.path).finish(() =>
    madeBySetup(repository, place, worktree.lease?.copied ?? []),
  );
  return () => line.store.worktrees.update(worktree.id, { setupStamp, kept });
}

async function keepLeavings(line: Line, ended: Ended): Promise<(() => void) | undefined> {
  const { session, ending, worktree, place } = ended;
  if (session.edits && session.taskId !== null) return keepEdits(line, session.taskId, ended);
  const installing = worktree.lease?.installing;
  const succeeded = ending.outcome.kind === "exited" && ending.outcome.code === 0;
  if (installing === undefined || !succeeded || !isWhole(place)) return undefined;
  return keepInstall(line, installing, ended);
}

type Taken = { ending: Ending; recordLeavings: (() => void) | undefined };

async function takeFromHere(line: Line, session: Session, polled: Ending): Promise<Taken> {
  const ending = keptHere(line, session, polled);
  const worktree = line.store.worktrees.get(session.worktreeId);
  const place = placeOf(line, line.store.projects.get(session.projectId), worktree);
  return { ending, recordLeavings: await keepLeavings(line, { session, ending, worktree, place }) };
}

async function takeFromWorker(
  line: Line,
  session: Session,
  reported: Ending,
  run: RemoteRun,
): Promise<Taken> {
  // The worker has redacted only the secrets that it knows itself.
  const project = line.store.projects.get(session.projectId);
  const clean = withoutKnownSecrets({ ...line, project }, reported);
  const { ending, snapshot: sent, record } = await bringBack(line, session, run, clean);
  const { taskId } = session;
  if (sent === undefined || taskId === null) return { ending, recordLeavings: record };
  const edits = await commitEdits(line, taskId, { session, ending }, () => sent);
  const recordLeavings = (): void => {
    record();
    recordWork(line, taskId, edits);
  };
  return { ending, recordLeavings };
}

export async function collect(line: Line, session: Session): Promise<void> {
  const { store } = line;
  const polled = await line.executor.poll(session.id);
  const meter = session.channel === null ? EMPTY_METER : line.executor.meter(session.id);
  noteMeter(line, session, meter);
  const run = store.remoteRuns.ofSession(session.id);
  if (run) noteWorker(line, session, run);
  if (!polled) return;
  const { ending, recordLeavings } = await (run
    ? takeFromWorker(line, session, polled, run)
    : takeFromHere(line, session, polled));

  store.transaction(() => {
    const charge = chargeFor(line, session, ending, meter);
    const facts = {
      outcome: ending.outcome,
      model: ending.model ?? session.model,
      tokens: meter.tokens,
    };
    store.sessions.update(session.id, { ...facts, ...charge, endedAtMs: line.now() });
    noteEnding(line, session, ending, meter);
    if (session.taskId !== null) store.messages.markHeard(session.taskId, ending.heard);
    recordLeavings?.();
    const worktree = session.role === null ? undefined : store.worktrees.get(session.worktreeId);
    if (worktree && !worktree.lease?.isOperators) release(line, worktree);
  });
}
