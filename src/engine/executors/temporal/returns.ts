// Collects what a worker returns. Its tree is not trusted, and every attempt is charged.
import { messageOf } from "../../../core/refusal";
import { clip } from "../../../core/text";
import type { Ending } from "../../../core/workflows/session";
import { attemptRef, Exchange, RejectedObjects } from "../../../git/exchange";
import type { Git } from "../../../git/git";
import { tipsOf } from "../../../git/repository";
import type { Snapshot } from "../../../git/snapshot";
import type { Progress, Spent } from "../../../sessions/executors/temporal/mirror";
import type { RemoteRun } from "../../../store/remote-runs";
import type { Session } from "../../../store/sessions";
import type { Store } from "../../../store/store";
import { chargeFor } from "../../capacity/channels";
import type { HomeContext } from "../../state/context";
import { repositoryWithId } from "../../state/project-context";
import { withoutKnownSecrets } from "../../state/secrets";
import { logEvent } from "../../state/transitions";
import { commitEdits, recordWork } from "../../worktrees/edits";
import type { Collected } from "../executor";

/** `snapshot` holds a builder's edits. `record` goes in the transaction that records the ending. */
type Returned = { ending: Ending; snapshot?: Snapshot; record: () => void };

const LOST: Ending["outcome"] = { kind: "lost", started: true };

export function progressOf(
  { executor }: Pick<HomeContext, "executor">,
  { id }: Pick<Session, "id">,
): Progress | undefined {
  return executor.workers?.progress(id);
}

export function noteWorker(
  context: Pick<HomeContext, "executor" | "store">,
  session: Session,
): void {
  const run = context.store.remoteRuns.ofSession(session.id);
  const worker = progressOf(context, session)?.worker ?? null;
  if (run && worker !== run.worker) context.store.remoteRuns.update(run.id, { worker });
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
    throw new RejectedObjects("Its ref does not hold the commit that it reported.");
  });
  const changes = await git.run(["diff-tree", "-r", "--raw", run.pushed?.commit ?? tree, tree]);
  // A snapshot never adds a submodule, and no gate could read its contents.
  if (/^:\d+ 160000 /m.test(changes)) throw new RejectedObjects("They add a submodule.");
  return tree;
}

function endingOf({ costUsd }: Spent): Ending {
  return { outcome: LOST, model: null, costUsd, heard: [] };
}

/** The cost fields of the session that records a superseded attempt. */
export function supersededCharge(
  context: Pick<HomeContext, "home">,
  session: Session,
  spent: Spent,
): Partial<Session> {
  return {
    ...chargeFor(context, session, endingOf(spent), spent.meter),
    tokens: spent.meter.tokens,
  };
}

export function supersededKey({ key }: Session, attempt: number): string {
  return `${key} superseded ${attempt}`;
}

/** Records a superseded attempt as a session, so that sums and budgets need no special case. */
export function addSuperseded(context: HomeContext, session: Session, spent: Spent): number {
  const worker = spent.worker ?? "a worker";
  const { id: _id, ...common } = session;
  const id = context.store.sessions.add({
    ...common,
    key: supersededKey(session, spent.attempt),
    activity: `${session.activity}, given up on ${worker}`,
    threadId: null,
    outcome: LOST,
    endedAtMs: context.now(),
    ...supersededCharge(context, session, spent),
  });
  const text = `The attempt on ${worker} was given up. Its result is ignored, and its cost counts.`;
  logEvent(context, session, text);
  context.executor.workers?.writeSummary(id, text, endingOf(spent));
  return id;
}

function recordAttempts(
  context: HomeContext,
  session: Session,
  run: RemoteRun,
  progress: Progress,
): void {
  const { result, attempt, spent, failure } = progress;
  const superseded = spent.filter((one) => result === null || one.attempt !== attempt);
  const awaited = (session.channel === null ? [] : superseded).map((one) => ({
    attempt: one.attempt,
    sessionId: addSuperseded(context, session, one),
  }));
  context.store.remoteRuns.update(run.id, { awaited, checked: result?.checked ?? null });
  if (failure !== null) logEvent(context, session, failure);
}

function isWanted(store: Store, { taskId, attempt }: Session): boolean {
  return taskId !== null && store.tasks.get(taskId).progress.attempt === attempt;
}

/** Throws while the edits cannot be fetched, which leaves the session open for another try. */
async function fetchResult(
  context: HomeContext,
  session: Session,
  run: RemoteRun,
  ending: Ending,
): Promise<Returned> {
  const progress = progressOf(context, session);
  const record = (): void => progress && recordAttempts(context, session, run, progress);
  const edits = session.edits ? progress?.result?.edits : undefined;
  if (!progress || edits === undefined) return { ending, record };
  const { git } = repositoryWithId(context, session.projectId);
  try {
    const tree = await fetchTree(git, run, progress.attempt, edits);
    return { ending, record, snapshot: { tree, losses: progress.result?.losses ?? [] } };
  } catch (error) {
    const why = clip(messageOf(error), 400);
    if (!(error instanceof RejectedObjects) && isWanted(context.store, session)) {
      const next = `Restore your access to it, or cancel #${session.taskId}.`;
      const text = `The edits cannot be fetched from ${run.remote}. ${why} ${next}`;
      if (progress.unfetched === null) {
        logEvent(context, session, text);
        context.executor.workers?.noteUnfetched(session.id, text);
      }
      throw new Error(text);
    }
    const because = `The edits from the worker ${progress.worker} could not be taken. ${why}`;
    return { ending: { ...ending, outcome: { kind: "failed", because, tail: "" } }, record };
  }
}

export async function collect(
  context: HomeContext,
  session: Session,
  reported: Ending,
): Promise<Collected> {
  const run = context.store.remoteRuns.ofSession(session.id);
  if (!run) throw new Error(`Session ${session.id} was not sent to a worker.`);
  // The worker has redacted only the secrets that it knows itself.
  const project = context.store.projects.get(session.projectId);
  const clean = withoutKnownSecrets({ ...context, project }, reported);
  const { ending, snapshot, record } = await fetchResult(context, session, run, clean);
  const { taskId } = session;
  if (snapshot === undefined || taskId === null) return { ending, record };
  const edits = await commitEdits(context, taskId, { session, ending }, () => snapshot);
  const recordAll = (): void => {
    record();
    recordWork(context, taskId, edits);
  };
  return { ending, record: recordAll };
}
