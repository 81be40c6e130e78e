import { costPer, type Tokens, totalCost } from "../capacity/cost";
import { resultOf, type SessionFact, type TaskFact, timeToLandMs } from "./facts";
import type { Figures, TokenCount } from "./shape";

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
