import { listed } from "../text";
import { stateWords } from "./state-words";
import type { Task, TaskState } from "./task";
import type { Wait } from "./wait";

export type Dependency = { id: number; state: TaskState };

export type Rank = Pick<Task, "id" | "priority"> & { progress: { rounds: number } };

/** Higher priority first; then work already begun, so that it ends before more starts; then age. */
export function dispatchOrder(a: Rank, b: Rank): number {
  const begun = (task: Rank): number => Math.sign(task.progress.rounds);
  return b.priority - a.priority || begun(b) - begun(a) || a.id - b.id;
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
