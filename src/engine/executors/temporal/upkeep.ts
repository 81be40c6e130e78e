// Upkeep for workers: refreshes their list, records late costs and deletes unused refs.
import type { Settings } from "../../../config/settings";
import { grouped } from "../../../core/grouping";
import { wake } from "../../../core/tasks/moves";
import { DAY_MS } from "../../../core/time";
import { attemptRef, Exchange, isOfRun } from "../../../git/exchange";
import type { Git } from "../../../git/git";
import { obstacleIn } from "../../../sessions/executors/temporal/fleet";
import { unheard } from "../../../sessions/executors/temporal/mirror";
import {
  MAX_ATTEMPTS,
  type Spending,
  spendingSchema,
} from "../../../sessions/executors/temporal/protocol";
import type { RemoteRun } from "../../../store/remote-runs";
import type { HomeContext, StoreContext } from "../../state/context";
import { repositoryWithId, usableSettings } from "../../state/project-context";
import { logEvent, moveTask } from "../../state/transitions";
import { addSuperseded, progressOf, supersededCharge, supersededKey } from "./returns";
import { refreshWorkerList, workerLinkOf, workerListFile } from "./worker-list";

const RETRY_AFTER_MS = 120_000;
const AWAITED_FOR_MS = 7 * DAY_MS;
const MIN_TIDY_GAP_MS = 5000;
const MAX_RUNS_AT_ONCE = 100;

/** By home. Losing it only brings the next clean-up forward. */
const tidiedAtMs = new Map<string, number>();

/** Wakes the tasks that wait although workers exist. Their push or refusal may be fixed by now. */
function wakeWaitingTasks(context: Pick<HomeContext, "home" | "now" | "store">): void {
  for (const task of context.store.tasks.open()) {
    const waits =
      task.wait?.wake.by === "files" && task.wait.wake.paths.includes(workerListFile(context));
    if (waits && context.now() - task.changedAtMs > RETRY_AFTER_MS) moveTask(context, task, wake);
  }
}

async function readReceipt(git: Git, commit: string): Promise<Spending> {
  const message = await git.run(["log", "-1", "--no-show-signature", "--format=%B", commit]);
  return spendingSchema.parse(JSON.parse(message));
}

/** Of a superseded attempt only the cost is read. One that cannot be read stays unknown. */
async function takeLateCosts(
  context: Pick<HomeContext, "home" | "now" | "store">,
  git: Git,
  run: RemoteRun,
  refs: Map<string, string>,
): Promise<RemoteRun["awaited"]> {
  let { awaited } = run;
  for (const { attempt, sessionId } of run.awaited) {
    const ref = attemptRef(run.name, attempt);
    const commit = refs.get(ref);
    if (commit === undefined) continue;
    await new Exchange(git, run.remote, "strict").fetch(ref);
    const spent = await readReceipt(git, commit).catch(() => undefined);
    awaited = awaited.filter((other) => other.attempt !== attempt);
    context.store.transaction(() => {
      context.store.remoteRuns.update(run.id, { awaited });
      if (!spent) return;
      const session = context.store.sessions.get(sessionId);
      context.store.sessions.update(sessionId, supersededCharge(context, session, spent));
      const text = `${spent.worker} has told what its attempt used. Only that is taken.`;
      logEvent(context, session, text);
    });
  }
  return awaited;
}

function isLoose(
  context: Pick<HomeContext, "executor">,
  run: RemoteRun,
): run is RemoteRun & { sessionId: number } {
  return run.sessionId !== null && progressOf(context, { id: run.sessionId })?.isLoose === true;
}

/** Retries a cancel that never reached Temporal. True if it fails again. */
async function mayStillRun(
  context: Pick<HomeContext, "executor">,
  run: RemoteRun,
): Promise<boolean> {
  if (!isLoose(context, run) || !context.executor.workers) return false;
  return !(await context.executor.workers.recall(run.sessionId).catch(() => false));
}

/** Records the attempts that the engine knows of only by their refs. */
function withUnreportedAttempts(
  context: HomeContext,
  run: RemoteRun,
  refs: Map<string, string>,
): RemoteRun {
  if (!isLoose(context, run)) return run;
  const { sessions, remoteRuns } = context.store;
  const session = sessions.get(run.sessionId);
  const fresh = Array.from({ length: MAX_ATTEMPTS }, (_, at) => at + 1)
    .filter((attempt) => refs.has(attemptRef(run.name, attempt)))
    .filter((attempt) => !sessions.withKey(supersededKey(session, attempt)));
  return context.store.transaction(() => {
    const more = fresh.map((attempt) => {
      return { attempt, sessionId: addSuperseded(context, session, unheard(attempt)) };
    });
    const awaited = [...run.awaited, ...more];
    remoteRuns.update(run.id, { awaited });
    return { ...run, awaited };
  });
}

/** The runs are of one project and one remote. */
async function tidy(
  context: HomeContext,
  runs: RemoteRun[],
  { projectId, remote }: RemoteRun,
): Promise<void> {
  const { git } = repositoryWithId(context, projectId);
  const exchange = new Exchange(git, remote);
  // Before the refs are read, so that a run that is over has no receipt still to come.
  const running = new Set<number>();
  for (const run of runs) if (await mayStillRun(context, run)) running.add(run.id);
  const refs = await exchange.refs();
  const done: RemoteRun[] = [];
  for (const run of runs.map((one) => withUnreportedAttempts(context, one, refs))) {
    const awaited = await takeLateCosts(context, git, run, refs).catch(() => run.awaited);
    if ((awaited.length === 0 && !running.has(run.id)) || isExpired(context, run)) done.push(run);
  }
  await exchange.delete(
    [...refs.keys()].filter((ref) => done.some(({ name }) => isOfRun(ref, name))),
  );
  context.store.transaction(() => done.forEach(({ id }) => context.store.remoteRuns.remove(id)));
}

function isExpired(context: StoreContext, { createdAtMs }: RemoteRun): boolean {
  return context.now() - createdAtMs > AWAITED_FOR_MS;
}

/** Cleans up after finished runs, less often the longer they have been waiting. */
async function tidyIfDue(context: HomeContext): Promise<void> {
  const sinceMs = Math.abs(context.now() - (tidiedAtMs.get(context.home.root) ?? 0));
  if (sinceMs < MIN_TIDY_GAP_MS) return;
  const over = context.store.remoteRuns.over();
  if (!over.some(({ createdAtMs }) => sinceMs > (context.now() - createdAtMs) / 20)) return;
  const groups = grouped(over, ({ projectId, remote }) => `${projectId} ${remote}`);
  for (const all of groups.values()) {
    const runs = all.slice(-MAX_RUNS_AT_ONCE);
    // The tasks that need an unreachable remote report it. Leftover refs only take up room.
    await tidy(context, runs, runs[0] as RemoteRun).catch(() => {
      for (const run of runs) if (isExpired(context, run)) context.store.remoteRuns.remove(run.id);
    });
  }
  tidiedAtMs.set(context.home.root, context.now());
}

/** Leftover refs and costs need upkeep even after the `executor` setting is removed. */
export function isUpkeepDue(context: StoreContext, settings: Settings | undefined): boolean {
  return Boolean(settings?.executor) || context.store.remoteRuns.over().length > 0;
}

export async function runUpkeep(context: HomeContext): Promise<void> {
  const link = workerLinkOf(context, usableSettings(context));
  if (link && !obstacleIn(await refreshWorkerList(context, link), link.settings))
    wakeWaitingTasks(context);
  await tidyIfDue(context);
}
