// What comes back from a worker. A tree is only a proposal, and every attempt is paid for.
import { messageOf } from "../../../core/refusal";
import { clip } from "../../../core/text";
import type { Ending } from "../../../core/workflows/session";
import { attemptRef, Exchange, UnsoundObjects } from "../../../git/exchange";
import type { Git } from "../../../git/git";
import { tipsOf } from "../../../git/repository";
import type { Snapshot } from "../../../git/snapshot";
import type { Progress, Spent } from "../../../sessions/executors/temporal/mirror";
import type { RemoteRun } from "../../../store/remote-runs";
import type { Session } from "../../../store/sessions";
import { chargeFor } from "../../capacity/charges";
import type { Line } from "../../state/context";
import { withoutKnownSecrets } from "../../state/secrets";
import { repositoryOf } from "../../state/project-context";
import { logEvent } from "../../state/transitions";
import { commitEdits, recordWork } from "../../worktrees/edits";
import type { Collected } from "../executor";

/** `snapshot` holds a builder's edits. `record` goes in the transaction that records the ending. */
type Returned = { ending: Ending; snapshot?: Snapshot; record: () => void };

const LOST: Ending["outcome"] = { kind: "lost", started: true };

export function progressOf({ executor }: Line, { id }: Pick<Session, "id">): Progress | undefined {
  return executor.workers?.progress(id);
}

export function noteWorker(line: Line, session: Session): void {
  const run = line.store.remoteRuns.ofSession(session.id);
  const worker = progressOf(line, session)?.worker ?? null;
  if (run && worker !== run.worker) line.store.remoteRuns.update(run.id, { worker });
}

/** Only the files are taken. The worker's commit, with its parents and its message, is dropped. */
async function fetchTree(
  git: Git,
  run: RemoteRun,
  attempt: number,
  commit: string,
): Promise<string> {
  await new Exchange(git, run.remote, "strict").fetch(attemptRef(run.name, attempt));
  const [{ tree }] = await tipsOf(git, [commit]).catch(() => {
    throw new UnsoundObjects("Its ref does not hold the commit that it reported.");
  });
  const changes = await git.run(["diff-tree", "-r", "--raw", run.parcel?.commit ?? tree, tree]);
  // No snapshot holds one, and no gate could read what it points to.
  if (/^:\d+ 160000 /m.test(changes)) throw new UnsoundObjects("They add a submodule.");
  return tree;
}

function endingOf({ costUsd }: Spent): Ending {
  return { outcome: LOST, model: null, costUsd, heard: [] };
}

/** The facts of the session that stands for a superseded attempt. */
export function supersededCharge(line: Line, session: Session, spent: Spent): Partial<Session> {
  return { ...chargeFor(line, session, endingOf(spent), spent.meter), tokens: spent.meter.tokens };
}

export function supersededKey({ key }: Session, attempt: number): string {
  return `${key} superseded ${attempt}`;
}

/** It becomes a session of its own, so that every sum and every budget counts it unchanged. */
export function addSuperseded(line: Line, session: Session, spent: Spent): number {
  const worker = spent.worker ?? "a worker";
  const { id: _id, ...common } = session;
  const id = line.store.sessions.add({
    ...common,
    key: supersededKey(session, spent.attempt),
    activity: `${session.activity}, given up on ${worker}`,
    threadId: null,
    outcome: LOST,
    endedAtMs: line.now(),
    ...supersededCharge(line, session, spent),
  });
  const text = `The attempt on ${worker} was given up. Its result is ignored, and its cost counts.`;
  logEvent(line, session, text);
  line.executor.workers?.memorial(id, text, endingOf(spent));
  return id;
}

function recordAttempts(line: Line, session: Session, run: RemoteRun, progress: Progress): void {
  const { result, attempt, spent, failure } = progress;
  const superseded = spent.filter((one) => result === null || one.attempt !== attempt);
  const awaited = (session.channel === null ? [] : superseded).map((one) => ({
    attempt: one.attempt,
    sessionId: addSuperseded(line, session, one),
  }));
  line.store.remoteRuns.update(run.id, { awaited, checked: result?.checked ?? null });
  if (failure !== null) logEvent(line, session, failure);
}

function isWanted(line: Line, { taskId, attempt }: Session): boolean {
  return taskId !== null && line.store.tasks.get(taskId).progress.attempt === attempt;
}

/** Throws while the edits cannot be fetched, which leaves the session open for another try. */
async function bringBack(
  line: Line,
  session: Session,
  run: RemoteRun,
  ending: Ending,
): Promise<Returned> {
  const progress = progressOf(line, session);
  const record = (): void => progress && recordAttempts(line, session, run, progress);
  const edits = session.edits ? progress?.result?.edits : undefined;
  if (!progress || edits === undefined) return { ending, record };
  const { git } = repositoryOf(line, line.store.projects.get(session.projectId));
  try {
    const tree = await fetchTree(git, run, progress.attempt, edits);
    return { ending, record, snapshot: { tree, losses: progress.result?.losses ?? [] } };
  } catch (error) {
    const why = clip(messageOf(error), 400);
    if (!(error instanceof UnsoundObjects) && isWanted(line, session)) {
      const next = `Restore your access to it, or cancel #${session.taskId}.`;
      const text = `The edits cannot be fetched from ${run.remote}. ${why} ${next}`;
      if (progress.unfetched === null) {
        logEvent(line, session, text);
        line.executor.workers?.noteUnfetched(session.id, text);
      }
      throw new Error(text);
    }
    const because = `The edits from the worker ${progress.worker} could not be taken. ${why}`;
    return { ending: { ...ending, outcome: { kind: "failed", because, tail: "" } }, record };
  }
}

export async function collect(line: Line, session: Session, reported: Ending): Promise<Collected> {
  const run = line.store.remoteRuns.ofSession(session.id);
  if (!run) throw new Error(`Session ${session.id} was not sent to a worker.`);
  // The worker has redacted only the secrets that it knows itself.
  const project = line.store.projects.get(session.projectId);
  const clean = withoutKnownSecrets({ ...line, project }, reported);
  const { ending, snapshot, record } = await bringBack(line, session, run, clean);
  const { taskId } = session;
  if (snapshot === undefined || taskId === null) return { ending, record };
  const edits = await commitEdits(line, taskId, { session, ending }, () => snapshot);
  const recordAll = (): void => {
    record();
    recordWork(line, taskId, edits);
  };
  return { ending, record: recordAll };
}
