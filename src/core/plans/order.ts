// Puts tasks in an order in which each comes after all that it waits for.
import type { PlannedTask } from "./plan";

/** The file's order is kept where it can be. Tasks that wait in a circle are held. */
export function inOrder(tasks: PlannedTask[]): PlannedTask[] {
  const byNumber = new Map(tasks.map((task) => [task.number, task]));
  const placed = new Set<PlannedTask>();
  const onPath = new Set<PlannedTask>();
  const place = (task: PlannedTask): void => {
    if (placed.has(task)) return;
    if (onPath.has(task)) {
      const circle = [...onPath].slice([...onPath].indexOf(task));
      for (const one of circle) one.heldBecause ??= "Its dependencies lead back to itself.";
      return;
    }
    onPath.add(task);
    for (const number of new Set(task.isTicked ? [] : task.after)) {
      const other = byNumber.get(number);
      if (other) place(other);
    }
    onPath.delete(task);
    placed.add(task);
  };
  for (const task of tasks) place(task);
  return [...placed];
}
