// Compares a late stretch of the soak with an early one.
import { markdownTable } from "../../scripts/bench/table";

export const SAMPLES = 10;
/** Until then the engine loads code, and fills its pools and caches. */
const WARM_UP_SAMPLES = 2;

type Limit = { most: number } | { growth: number } | { perTask: number };

export type Measure = { title: string; limit: Limit; read(): number | Promise<number> };

/** One value for each measure, once so many tasks have been added and have ended. */
export type Sample = { tasks: number; values: number[] };

type Finding = { title: string; early: number; late: number; perTask: number; limit: Limit };

/** The lesser of two samples, since a leak is in both and a passing process is not. */
function lesser(pair: Sample[], column: number) {
  const all = pair.map(({ tasks, values }) => ({ tasks, value: values[column] ?? NaN }));
  return all.reduce((a, b) => (a.value <= b.value ? a : b));
}

export function findingsOf(measures: Measure[], samples: Sample[]): Finding[] {
  return measures.map(({ title, limit }, column) => {
    const early = lesser(samples.slice(WARM_UP_SAMPLES, WARM_UP_SAMPLES + 2), column);
    const late = lesser(samples.slice(-2), column);
    const perTask = (late.value - early.value) / (late.tasks - early.tasks);
    return { title, early: early.value, late: late.value, perTask, limit };
  });
}

export function isWithinLimit({ early, late, perTask, limit }: Finding) {
  if ("most" in limit) return late <= limit.most;
  return "growth" in limit ? late - early <= limit.growth : perTask <= limit.perTask;
}

export const amount = (value: number) => value.toLocaleString("en", { maximumFractionDigits: 1 });

function limitText(limit: Limit) {
  if ("most" in limit) return `${limit.most} in all`;
  return "growth" in limit ? `+${limit.growth}` : `${limit.perTask} a task`;
}

export function growthTable(findings: Finding[]) {
  const rows = findings.map((finding) => {
    const { title, early, late, perTask, limit } = finding;
    const amounts = [amount(early), amount(late), "perTask" in limit ? amount(perTask) : ""];
    return [title, ...amounts, limitText(limit), isWithinLimit(finding) ? "met" : "**missed**"];
  });
  return markdownTable(["Measure", "Early", "Late", "Per task", "Limit", "Result"], rows);
}
