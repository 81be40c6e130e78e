// Every way a task can change, as a function from the task before to the task after.
import { tierUp } from "../capacity/sizing";
import { plural } from "../text";
import { backOffMs } from "../time";
import type { Retry } from "../workflows/workflow";
import { freshCounters, isCheckOnly, isFinished, type Task, type TaskFields } from "./task";
import { type ForgeHoldUp, forOperator, needsOperator, onForge, type Wait } from "./wait";

const MAX_FAILURES_IN_A_ROW = 3;
const FAILED_ROUNDS_PER_TIER = 2;
const MAX_FREE_ROUNDS = 5;
/** About a day at the longest back-off. */
const MAX_DELAYS = 50;
/** About ten minutes. */
const MAX_QUIET_DELAYS = 5;

function changed(task: TaskFields, fields: Partial<TaskFields>): Task {
  return { ...task, ...fields } as Task;
}

/** The fields that a move sets, by the part of the task that they are in. */
export type Update = { [Part in "progress" | "counters" | "build"]?: Partial<Task[Part]> };

export function update(task: Task, { progress, counters, build }: Update): Task {
  return changed(task, {
    progress: { ...task.progress, ...progress },
    counters: { ...task.counters, ...counters },
    build: { ...task.build, ...build },
  });
}

type Editable = "priority" | "budgetUsd" | "fixesTrunk" | "target";

export function edit(task: Task, fields: Partial<Pick<TaskFields, Editable>>): Task {
  return changed(task, fields);
}

export function start(task: Task): Task {
  return changed(task, { state: "running", wait: null });
}

export function requeue(task: Task): Task {
  return changed(task, { state: "queued" });
}

/** Unlike a parked task, it keeps its attempt and its candidate, and goes on where it stopped. */
export function waitInPlace(task: Task, wait: Wait): Task {
  return changed(task, { state: "waiting", wait });
}

/** For a task that was cancelled long ago. A retry then starts from trunk. */
export function forgetWork(task: Task): Task {
  return update(task, {
    progress: { stage: "work", approved: false, takeOver: undefined },
    build: { work: null },
  });
}

/** Starts a new attempt, so the sessions of the last one are stopped and their results ignored. */
export function nextAttempt(task: Task, changes: Update = {}): Task {
  return update(update(task, changes), { progress: { attempt: task.progress.attempt + 1 } });
}

/** Stops a task. Its candidate is dropped, since trunk may move meanwhile. */
function stop(task: Task, state: "waiting" | "failed" | "cancelled", wait: Wait | null): Task {
  return changed(nextAttempt(task, { build: { candidate: null } }), { state, wait });
}

export function park(task: Task, wait: Wait): Task {
  return stop(task, "waiting", wait);
}

/** Parks it with a growing back-off. A lasting cause is shown, and at last left to the operator. */
export function parkUntilRetry(
  task: Task,
  { retries, retryAtMs, ...wait }: Wait,
  nowMs: number,
): Task {
  const { delays } = task.counters;
  if (retries === undefined || delays >= MAX_DELAYS) return park(task, wait);
  return park(update(task, { counters: { delays: delays + 1 } }), {
    ...wait,
    retries: delays < MAX_QUIET_DELAYS ? retries : "open",
    retryAtMs: retryAtMs ?? nowMs + backOffMs(delays),
  });
}

/** Keeps the candidate, since the forge has that commit. */
export function waitOnForge(task: Task, holdUp: ForgeHoldUp): Task {
  return waitInPlace(task, onForge(holdUp));
}

/** Its gates judge it again, on today's trunk. */
export function rejudge(task: Task, build: Update["build"] = {}): Task {
  const progress = { stage: "gates", approved: false } as const;
  return wake(nextAttempt(task, { progress, build: { candidate: null, ...build } }));
}

/** Sends it straight to landing from any state, because its change has already been merged. */
export function overtake(task: Task): Task {
  return wake(nextAttempt(task, { progress: { stage: "land", midRound: false } }));
}

/** Its ballots are withdrawn, so a retry must take it through its gates again. */
export function cancel(task: Task): Task {
  const stage = task.progress.stage === "land" ? "gates" : task.progress.stage;
  return stop(update(task, { progress: { stage, approved: false } }), "cancelled", null);
}

/**
 * An advisory task gets no second try and none of the operator's time, but waits out a broken
 * config.
 */
export function isGivenUp({ isAdvisory, state, wait, counters }: Task): boolean {
  if (!isAdvisory || isFinished(state)) return false;
  return (
    counters.failures > 0 || (wait !== null && wait.wake.by !== "files" && needsOperator(wait))
  );
}

export function wake(task: Task): Task {
  return changed(task, {
    state: task.progress.stage === "land" ? "landing" : "queued",
    wait: null,
  });
}

/** A task whose branch is gone gets the project's trunk. */
export function retry(task: Task): Task {
  const target = task.wait?.topic === "noBranch" ? null : task.target;
  return wake(changed(task, { target, counters: freshCounters(task.progress.phase) }));
}

export function land(task: Task, commit: string): Task {
  return changed(task, { state: "done", commit });
}

/** A session or git failed, which says nothing of the work. It is retried a few times. */
export function retryOrFail(task: Task, because: string, detail?: string): Task {
  const failures = task.counters.failures + 1;
  if (failures < MAX_FAILURES_IN_A_ROW) return nextAttempt(task, { counters: { failures } });
  const obstacle = {
    because: `${because} That makes ${failures} tries in a row.`,
    next: "Read the task's history, remove the cause, then retry. Its work is kept.",
  };
  return stop(update(task, { counters: { failures } }), "failed", forOperator(obstacle, detail));
}

/** A session was cut short by its channel or its budget. Admission decides when the next starts. */
export function delay(task: Task, because: string, tooLittleUsd = 0): Task {
  const delayed = nextAttempt(task, {
    counters: { delays: task.counters.delays + 1, tooLittleUsd },
  });
  if (task.counters.delays < MAX_DELAYS) return delayed;
  const next = `It was put off ${MAX_DELAYS} times in a row. Retry when the service is back.`;
  return park(delayed, forOperator({ because, next }));
}

function toBuilder(task: Task, phase: string, counters?: Update["counters"]): Task {
  const progress = { phase, stage: "work", approved: false } as const;
  const back = nextAttempt(task, { progress, counters, build: { candidate: null } });
  return task.state === "landing" ? requeue(back) : back;
}

/** Sends it back to its builder from any state, and resets its counters. */
export function reopen(task: Task): Task {
  const back = toBuilder(task, task.progress.phase);
  return changed(retry(back), { state: task.state === "running" ? "running" : "queued" });
}

/** Its work so far is put on the other branch, where it faces the gates again. */
export function retarget(task: Task, target: string): Task {
  const moved = changed(task, { target });
  // It keeps the question that it has asked, since the answer holds for any branch.
  if (task.wait?.choices) return moved;
  const isBuilt = task.progress.stage === "gates" || task.progress.stage === "land";
  return isBuilt ? rejudge(moved) : wake(nextAttempt(moved));
}

/** The new title replaces the builder's subject. Finished work faces its gates again with it. */
export function retitle(task: Task, title: string): Task {
  const { report, message } = task.build;
  const renamed = update(changed(task, { title }), {
    build: {
      report: report && { ...report, subject: undefined },
      message: message && { ...message, refused: [] },
    },
  });
  const { stage, takeOver } = task.progress;
  // After a ballot its candidate is made anew in any case.
  const isAtGates = stage === "gates" && message !== undefined && task.wait?.wake.by !== "ballot";
  return (stage === "land" || isAtGates) && !takeOver ? rejudge(renamed) : renamed;
}

export function isLastRound({ counters }: Task, edge: Retry): boolean {
  return counters.failedRounds + 1 >= edge.rounds;
}

/** A branch that is only checked has no builder to go back to. A retry judges it again. */
function failCheck(task: Task, because: string, detail?: string): Task {
  const next =
    "Put that right and submit the branch again, or submit it to land, and a builder does.";
  return fail(
    update(task, { progress: { stage: "gates" } }),
    forOperator({ because, next }, detail),
  );
}

/** The work failed a gate, which costs a round. */
export function sendBack(task: Task, edge: Retry, because: string, detail: string): Task {
  if (isCheckOnly(task)) return failCheck(task, because, detail);
  const failedRounds = task.counters.failedRounds + 1;
  const { tier: current } = task.progress;
  const isStuck = failedRounds % FAILED_ROUNDS_PER_TIER === 0;
  const tier = isStuck
    ? tierUp(current, `It failed ${failedRounds} rounds, so it moved up from ${current.size}.`)
    : current;
  const back = toBuilder(update(task, { progress: { tier } }), edge.to, { failedRounds });
  if (!isLastRound(task, edge)) return back;
  const obstacle = {
    because: `Not accepted after ${plural(failedRounds, "round")}. ${because}`,
    next: "Tell the builder what to do and retry, or cancel. Its work is kept.",
  };
  return park(back, forOperator(obstacle, detail));
}

/** The work needs another round through no fault of its own, such as a conflict with trunk. */
export function sendBackFree(task: Task, edge: Retry, because: string): Task {
  if (isCheckOnly(task)) return failCheck(task, because);
  const freeRounds = task.counters.freeRounds + 1;
  if (freeRounds > MAX_FREE_ROUNDS) return sendBack(task, edge, because, because);
  return toBuilder(task, edge.to, { freeRounds });
}

/** The round's sessions have given their results, so the run of failures and delays is over. */
export function endWork(task: Task): Task {
  return update(task, {
    progress: { stage: "gates", midRound: false },
    counters: { failures: 0, delays: 0 },
  });
}

export function toMergeQueue(task: Task): Task {
  return changed(update(task, { progress: { stage: "land" } }), { state: "landing" });
}

/** Its workflow has ended with nothing to land. */
export function finish(task: Task): Task {
  return changed(task, { state: "done", wait: null });
}

export function fail(task: Task, wait: Wait): Task {
  return stop(task, "failed", wait);
}

/** Past `maxVisits` the task stops at the start of the phase. */
export function toPhase(task: Task, phase: string, maxVisits = Infinity): Task {
  const visits = { ...task.counters.visits, [phase]: (task.counters.visits[phase] ?? 0) + 1 };
  const entered = nextAttempt(task, {
    progress: { phase, stage: "work", itemTasks: [] },
    counters: { visits },
    build: { candidate: null },
  });
  const moved = task.state === "running" ? entered : wake(entered);
  if ((visits[phase] ?? 0) <= maxVisits) return moved;
  const because = `It has been through "${phase}" ${plural(maxVisits, "time")}, which is its workflow's bound.`;
  return park(moved, forOperator({ because, next: "Retry to allow as many again, or cancel." }));
}
