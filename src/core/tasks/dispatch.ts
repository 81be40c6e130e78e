// The order of the queue, and dependencies. A place is only a priority, so reordering changes a few of those.
import { listed } from "../text";
import { isChore } from "./numbers";
import { stateWords } from "./state-words";
import type { Task, TaskState } from "./task";
import type { Wait } from "./wait";

export type Dependency = { id: number; state: TaskState };

export type Rank = Pick<Task, "id" | "priority"> & { progress: { rounds: number } };

/**
 * Higher priority first; then work already begun, so that it ends before more starts; then age.
 * A chore's high number would put it behind every later task for ever, so it counts as the oldest.
 */
export function dispatchOrder(a: Rank, b: Rank): number {
  const begun = (task: Rank): number => Math.sign(task.progress.rounds);
  const chore = (task: Rank): number => Number(isChore(task));
  return b.priority - a.priority || begun(b) - begun(a) || chore(b) - chore(a) || a.id - b.id;
}

export function unfinished(dependencies: readonly Dependency[]): Dependency[] {
  return dependencies.filter(({ state }) => state !== "done");
}

export function numbered(tasks: readonly { id: number }[]): string {
  return listed(tasks.map(({ id }) => `#${id}`));
}

const STOPPED_STATES: readonly TaskState[] = ["failed", "cancelled", "waiting"];

/** The wait that a task inherits from a dependency that is not moving. */
export function dependencyWait(dependencies: readonly Dependency[]): Wait | undefined {
  const stuck = dependencies.find(({ state }) => STOPPED_STATES.includes(state));
  if (!stuck) return undefined;
  return {
    because: `It depends on #${stuck.id}, which ${stateWords(stuck)}.`,
    next: `Get #${stuck.id} to land, or change what this task depends on.`,
    wake: { by: "dependencies" },
  };
}

/** The chain by which one of `after` already depends on `taskId`, if there is one. */
export function cycleThrough(
  taskId: number,
  after: readonly number[],
  dependenciesOf: (id: number) => readonly number[],
): number[] | undefined {
  const chains = new Map(after.map((id) => [id, [taskId, id]]));
  for (const [id, chain] of chains) {
    if (id === taskId) return chain;
    for (const next of dependenciesOf(id)) {
      if (!chains.has(next)) chains.set(next, [...chain, next]);
    }
  }
  return undefined;
}

type Priorities = Map<number, number>;

/** Gives each task that is out of order, or in `moved`, a priority next to its neighbour's. */
function walk(order: readonly Rank[], step: 1 | -1, moved: readonly Rank[]): Priorities {
  const changes: Priorities = new Map();
  const fits = (task: Rank, last: Rank): boolean => step * dispatchOrder(task, last) < 0;
  const beside = (task: Rank, last: Rank): Rank => {
    const level = { ...task, priority: last.priority };
    return fits(level, last) ? level : { ...task, priority: last.priority + step };
  };
  let last: Rank | undefined;
  for (const task of order) {
    last = last && (moved.includes(task) || !fits(task, last)) ? beside(task, last) : task;
    if (last.priority !== task.priority) changes.set(task.id, last.priority);
  }
  return changes;
}

/** The new priorities that put `ids`, in their present order, just before a task, or else last. */
export function reordered(
  tasks: readonly Rank[],
  ids: readonly number[],
  before: number | null,
): Priorities {
  const now = tasks.toSorted(dispatchOrder);
  const moved = now.filter(({ id }) => ids.includes(id));
  const at = before === null ? now.length : now.findIndex(({ id }) => id === before);
  const others = (part: Rank[]): Rank[] => part.filter((task) => !moved.includes(task));
  const wanted = [...others(now.slice(0, at)), ...moved, ...others(now.slice(at))];
  if (wanted.every((task, index) => task === now[index])) return new Map();
  const [raised, lowered] = [walk(wanted.toReversed(), 1, moved), walk(wanted, -1, moved)];
  return lowered.size < raised.size ? lowered : raised;
}
