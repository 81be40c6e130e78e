// The engine's chores for its workers: the roster, costs that come late, and refs that are done with.
import type { Settings } from "../../../config/settings";
import { grouped } from "../../../core/grouping";
import { wake } from "../../../core/tasks/moves";
import { DAY_MS } from "../../../core/time";
import { attemptRef, Exchange, isOfRun } from "../../../git/exchange";
import type { Git } from "../../../git/git";
import { obstacleIn } from "../../../sessions/executors/temporal/fleet";
import { unheard } from "../../../sessions/executors/temporal/mirror";
import {
  MOST_ATTEMPTS,
  type Spending,
  spendingSchema,
} from "../../../sessions/executors/temporal/protocol";
import type { RemoteRun } from "../../../store/remote-runs";
import type { Line } from "../../state/context";
import { repositoryOf, usableSettings } from "../../state/project-context";
import { logEvent, moveTask } from "../../state/transitions";
import { addSuperseded, progressOf, supersededCharge, supersededKey } from "./returns";
import { outletOf, refreshRoster, rosterFile } from "./roster";

const TRIES_AGAIN_MS = 120_000;
const AWAITED_FOR_MS = 7 * DAY_MS;
const LEAST_REST_MS = 5000;
const MOST_RUNS_AT_ONCE = 100;

/** By home. Forgetting it costs one early look. */
const tidiedAtMs = new Map<string, number>();

/** With workers there, what stood in the way was a push or a refusal, and may have been put right. */
function tryAgain(line: Line): void {
  for (const task of line.store.tasks.open()) {
    const waits = task.wait?.wake.by === "files" && task.wait.wake.paths.includes(rosterFile(line));
    if (waits && line.now() - task.changedAtMs > TRIES_AGAIN_MS) moveTask(line, task, wake);
  }
}

async function readReceipt(git: Git, commit: string): Promise<Spending> {
  const message = await git.run(["log", "-1", "--no-show-signature", "--format=%B", commit]);
  return spendingSchema.parse(JSON.parse(message));
}

/** Of a superseded attempt only the cost is read. One that cannot be read stays unknown. */
async function takeLateCosts(
  line: Line,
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
    line.store.transaction(() => {
      line.store.remoteRuns.update(run.id, { awaited });
      if (!spent) return;
      const session = line.store.sessions.get(sessionId);
      line.store.sessions.update(sessionId, supersededCharge(line, session, spent));
      logEvent(
        line,
        session,
        `${spent.worker} has told what its attempt used. Only that is taken.`,
      );
    });
  }
  return awaited;
}

function isLoose(line: Line, run: RemoteRun): run is RemoteRun & { sessionId: number } {
  return run.sessionId !== null && progressOf(line, { id: run.sessionId })?.isLoose === true;
}

/** A cancel that Temporal could not be told of is still owed. */
async function mayStillRun(line: Line, run: RemoteRun): Promise<boolean> {
  if (!isLoose(line, run) || !line.executor.workers) return false;
  return !(await line.executor.workers.recall(run.sessionId).catch(() => false));
}

/** An attempt that the engine never heard of shows only by its ref. */
function withUnheard(line: Line, run: RemoteRun, refs: Map<string, string>): RemoteRun {
  if (!isLoose(line, run)) return run;
  const { sessions, remoteRuns } = line.store;
  const session = sessions.get(run.sessionId);
  const fresh = Array.from({ length: MOST_ATTEMPTS }, (_, at) => at + 1)
    .filter((attempt) => refs.has(attemptRef(run.name, attempt)))
    .filter((attempt) => !sessions.withKey(supersededKey(session, attempt)));
  return line.store.transaction(() => {
    const more = fresh.map((attempt) => {
      return { attempt, sessionId: addSuperseded(line, session, unheard(attempt)) };
    });
    const awaited = [...run.awaited, ...more];
    remoteRuns.update(run.id, { awaited });
    return { ...run, awaited };
  });
}

/** The runs are of one project and one remote. */
async function tidy(
  line: Line,
  runs: RemoteRun[],
  { projectId, remote }: RemoteRun,
): Promise<void> {
  const { git } = repositoryOf(line, line.store.projects.get(projectId));
  const exchange = new Exchange(git, remote);
  // Before the refs are read, so that a run that is over has no receipt still to come.
  const running = new Set<number>();
  for (const run of runs) if (await mayStillRun(line, run)) running.add(run.id);
  const refs = await exchange.refs();
  const done: RemoteRun[] = [];
  for (const run of runs.map((one) => withUnheard(line, one, refs))) {
    const awaited = await takeLateCosts(line, git, run, refs).catch(() => run.awaited);
    if ((awaited.length === 0 && !running.has(run.id)) || isExpired(line, run)) done.push(run);
  }
  await exchange.delete(
    [...refs.keys()].filter((ref) => done.some(({ name }) => isOfRun(ref, name))),
  );
  line.store.transaction(() => done.forEach(({ id }) => line.store.remoteRuns.remove(id)));
}

function isExpired(line: Line, { createdAtMs }: RemoteRun): boolean {
  return line.now() - createdAtMs > AWAITED_FOR_MS;
}

/** The longer a run has been waiting for its receipt or its remote, the less often it is looked at. */
async function tidyIfDue(line: Line): Promise<void> {
  const sinceMs = Math.abs(line.now() - (tidiedAtMs.get(line.home.root) ?? 0));
  if (sinceMs < LEAST_REST_MS) return;
  const over = line.store.remoteRuns.over();
  if (!over.some(({ createdAtMs }) => sinceMs > (line.now() - createdAtMs) / 20)) return;
  const groups = grouped(over, ({ projectId, remote }) => `${projectId} ${remote}`);
  for (const all of groups.values()) {
    const runs = all.slice(-MOST_RUNS_AT_ONCE);
    // A remote that is out of reach shows in the tasks that need it. These refs only take up room.
    await tidy(line, runs, runs[0] as RemoteRun).catch(() => {
      for (const run of runs) if (isExpired(line, run)) line.store.remoteRuns.remove(run.id);
    });
  }
  tidiedAtMs.set(line.home.root, line.now());
}

/** Refs and costs that are outstanding outlast the `executor` setting. */
export function hasWorkersToTend(line: Line, settings: Settings | undefined): boolean {
  return Boolean(settings?.executor) || line.store.remoteRuns.over().length > 0;
}

export async function tendWorkers(line: Line): Promise<void> {
  const outlet = outletOf(line, usableSettings(line));
  if (outlet && !obstacleIn(await refreshRoster(line, outlet), outlet.settings)) tryAgain(line);
  await tidyIfDue(line);
}
