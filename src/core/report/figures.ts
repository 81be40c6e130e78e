import { type Charge, costPer, type Tokens, totalCost } from "../capacity/cost";
import type { Fate } from "../tasks/fate";
import type { TaskState } from "../tasks/task";
import type { Outcome } from "../workflows/session";
import type { Figures, TokenCount } from "./shape";

/** An agent session that has ended. */
export type SessionFact = Charge & {
  channel: string;
  model: string;
  builds: boolean;
  ending: Outcome["kind"];
  stoppedToAsk: boolean;
  tokens: Tokens | null;
  endedAtMs: number;
};

export type TaskFact = {
  id: number;
  project: string;
  title: string;
  state: TaskState;
  /** It is blocked until the operator acts. A builder's escalation does not count. */
  isStopped: boolean;
  commit: string | null;
  /** Until it has a commit, this only tells a revert from other work. */
  fate: Fate;
  createdAtMs: number;
  /** For a task that has ended, when it did. */
  changedAtMs: number;
  /** Oldest first, those before the period too. */
  sessions: SessionFact[];
};

/** A local day, such as "2026-03-29". It lasts until the next starts, which may not be 24 hours. */
export type Day = { date: string; startMs: number };

export type Result =
  "landed" | "undone" | "unsuccessful" | "revert" | "finished" | "withdrawn" | "open";

/** A task that runs out of rounds waits rather than fails, and must not count as a success. */
export function resultOf({ state, isStopped, sessions, commit, fate }: TaskFact): Result {
  if (fate === "revert") return "revert";
  // A conversation or a report has nothing to land, so it is neither a success nor a failure.
  if (state === "done" && commit === null) return "finished";
  if (state === "done") return fate === "landed" ? "landed" : "undone";
  if (state === "failed") return "unsuccessful";
  const wasTried = sessions.some(({ builds }) => builds);
  if (state === "cancelled") return wasTried ? "unsuccessful" : "withdrawn";
  return isStopped && wasTried ? "unsuccessful" : "open";
}

/** Whether it is on either side of the success rate. */
export function hasEnded(task: TaskFact): boolean {
  return ["landed", "undone", "unsuccessful"].includes(resultOf(task));
}

const OWN_ENDINGS: readonly Outcome["kind"][] = ["finished", "failed", "overBudget"];

/**
 * A builder that its channel, the machine or the operator cut short made no attempt. Nor did one that stopped
 * to ask, or a model would score better by building the wrong thing.
 */
export function isAttempt({ builds, ending, stoppedToAsk }: SessionFact): boolean {
  return builds && !stoppedToAsk && OWN_ENDINGS.includes(ending);
}

export function sessionsSince({ sessions }: TaskFact, sinceMs: number): SessionFact[] {
  return sessions.filter(({ endedAtMs }) => endedAtMs >= sinceMs);
}

/** The clock may have been set back meanwhile. */
export function timeToLandMs({ createdAtMs, changedAtMs }: TaskFact): number {
  return Math.max(0, changedAtMs - createdAtMs);
}

/** The tasks and sessions of one project, channel or day, or of the whole period. */
export type Share = { tasks: Set<TaskFact>; ended: TaskFact[]; sessions: SessionFact[] };

export function ratio(part: number, whole: number): number | null {
  return whole === 0 ? null : part / whole;
}

export function tokenCount(sessions: readonly SessionFact[]): TokenCount {
  const known = sessions.flatMap(({ tokens }) => tokens ?? []);
  const sum = (kind: keyof Tokens): number => known.reduce((all, used) => all + used[kind], 0);
  return {
    input: sum("input") + sum("cacheRead") + sum("cacheWrite"),
    output: sum("output"),
    unknownSessions: sessions.length - known.length,
  };
}

function median(values: readonly number[]): number | null {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  const [below, above] = [sorted[Math.floor(middle)], sorted[Math.ceil(middle)]];
  return below === undefined || above === undefined ? null : Math.round((below + above) / 2);
}

export function figuresOf({ tasks, ended, sessions }: Share): Figures {
  const landed = ended.filter((task) => resultOf(task) === "landed");
  const cost = totalCost(sessions);
  return {
    tasks: tasks.size,
    landed: landed.length,
    unsuccessful: ended.length - landed.length,
    successRate: ratio(landed.length, ended.length),
    cost,
    costPerLanded: costPer(cost, landed.length),
    tokens: tokenCount(sessions),
    medianTimeToLandMs: median(landed.map(timeToLandMs)),
  };
}
