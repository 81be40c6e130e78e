// Compares the models that build. A task is credited only to the model whose attempt landed.
import { costPer, totalCost } from "../capacity/cost";
import { isAttempt, ratio, resultOf, type SessionFact, type TaskFact } from "./figures";
import type { ModelRow } from "./shape";

export const SMALL_SAMPLE_BELOW = 10;

/** One model's part in one task. */
type Part = { attempts: number; landed: boolean; handedOver: boolean; spent: SessionFact[] };

function partOf(model: string, task: TaskFact): Part {
  const attempts = task.sessions.filter(isAttempt);
  const isLast = attempts.at(-1)?.model === model;
  const start = task.sessions.findIndex((session) => session.builds && session.model === model);
  return {
    attempts: attempts.filter((attempt) => attempt.model === model).length,
    landed: isLast && resultOf(task) === "landed",
    handedOver: !isLast,
    // Includes what later models spent on the task, or one that fails cheaply would look like a bargain.
    spent: task.sessions.slice(start),
  };
}

function rowOf(name: string, parts: readonly Part[], cleanStops: number): ModelRow {
  const landed = parts.filter((part) => part.landed).length;
  const attempts = parts.reduce((sum, part) => sum + part.attempts, 0);
  const cost = totalCost(parts.flatMap(({ spent }) => spent));
  return {
    name,
    tasks: parts.length,
    isSmallSample: parts.length < SMALL_SAMPLE_BELOW,
    landed,
    handedOver: parts.filter(({ handedOver }) => handedOver).length,
    cleanStops,
    attempts,
    attemptsToGreen: ratio(attempts, landed),
    cost,
    costPerLanded: costPer(cost, landed),
  };
}

/** One lucky task must not top the table, so small samples come after the rest. */
function bestFirst(a: ModelRow, b: ModelRow): number {
  const attempts = (row: ModelRow): number => row.attemptsToGreen ?? Number.MAX_SAFE_INTEGER;
  const bySample = Number(a.isSmallSample) - Number(b.isSmallSample);
  const byStops = b.cleanStops - a.cleanStops;
  return bySample || attempts(a) - attempts(b) || byStops || a.name.localeCompare(b.name);
}

/** Each task counts whole, with any sessions from before the period. */
export function compareModels(ended: readonly TaskFact[]): ModelRow[] {
  const partsByModel = new Map<string, Part[]>();
  for (const task of ended) {
    for (const model of new Set(task.sessions.filter(isAttempt).map(({ model }) => model))) {
      const parts = partsByModel.get(model) ?? [];
      parts.push(partOf(model, task));
      partsByModel.set(model, parts);
    }
  }
  const stops = ended.flatMap(({ sessions }) =>
    sessions.filter(({ stoppedToAsk }) => stoppedToAsk),
  );
  const rows = [...partsByModel].map(([name, parts]) =>
    rowOf(name, parts, stops.filter(({ model }) => model === name).length),
  );
  return rows.toSorted(bestFirst);
}
