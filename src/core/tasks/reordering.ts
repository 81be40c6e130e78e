// A place in the queue is only a priority, so a move is a few changes of priority.
import { dispatchOrder, type Rank } from "./dispatch";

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
