// Which of a list's tasks are filed, and what each then waits for.
import { isWanted, type Plan, type PlannedTask, prerequisites } from "./plan";

/** Task numbers, such as "3,5-9". */
export const SELECTION = /^\d{1,9}(-\d{1,9})?(, ?\d{1,9}(-\d{1,9})?)*$/;

/**
 * The open tasks that `only` names, or else all that are wanted. A range passes over held tasks unless
 * it has no others. `empty` is a part of `only` that names no open task.
 */
export function selected(plan: Plan, only?: string): { tasks: Set<PlannedTask>; empty?: string } {
  if (only === undefined) return { tasks: new Set(plan.tasks.filter(isWanted)) };
  const open = plan.tasks.filter(({ isTicked }) => !isTicked);
  const tasks = new Set<PlannedTask>();
  for (const part of only.split(/, ?/)) {
    const [from = 0, to = from] = part.split("-").map(Number);
    const named = open.filter(({ number }) => number >= from && number <= to);
    if (named.length === 0) return { tasks, empty: part };
    for (const task of named.some(isWanted) ? named.filter(isWanted) : named) tasks.add(task);
  }
  return { tasks };
}

/** The shortest `only` that names these tasks, and no other that is wanted. */
export function selectionOf(plan: Plan, tasks: PlannedTask[]): string {
  const chosen = new Set(tasks);
  const spans: number[][] = [[]];
  for (const task of plan.tasks.filter(isWanted).toSorted((a, b) => a.number - b.number)) {
    if (chosen.has(task)) spans.at(-1)?.push(task.number);
    else spans.push([]);
  }
  const words = (span: number[]): string => [...new Set([span[0], span.at(-1)])].join("-");
  return spans
    .filter((span) => span.length > 0)
    .map(words)
    .join(",");
}

/** For each task, the filed tasks that it waits for. One that is not filed passes on its own. */
export function waitsIn(
  plan: Plan,
  isFiled: (task: PlannedTask) => boolean,
): (task: PlannedTask) => PlannedTask[] {
  const tasks = plan.tasks.filter(({ isTicked }) => !isTicked);
  const places = new Map(tasks.map(({ number }, at) => [number, at]));
  // A bit for each task, since sets would take the cube of a long list's length to join.
  const waits = new Map<PlannedTask, bigint>();
  for (const task of tasks) {
    let bits = 0n;
    for (const number of prerequisites({ tasks }, task)) {
      const at = places.get(number) ?? 0;
      const other = tasks[at];
      if (other) bits |= isFiled(other) ? 1n << BigInt(at) : (waits.get(other) ?? 0n);
    }
    waits.set(task, bits);
  }
  return (task) => {
    const digits = (waits.get(task) ?? 0n).toString(2);
    return tasks.filter((_, at) => digits.at(-1 - at) === "1");
  };
}
