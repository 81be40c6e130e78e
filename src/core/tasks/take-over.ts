// The moves of a task that the operator takes over from its builder.
import { park, retry, update } from "./moves";
import type { Task } from "./task";
import { forOperator, type Wait } from "./wait";

const IN_YOUR_HANDS: Wait = {
  ...forOperator({
    because: "You have taken it over.",
    next: "Hand it back to the gates, or retry to have the builder go on from your edits.",
  }),
  topic: "takenOver",
};

export function isTakenOver({ wait }: Pick<Task, "wait">): boolean {
  return wait?.topic === "takenOver";
}

export function awaitsWorktree(task: Task): boolean {
  return isTakenOver(task) && task.progress.takeOver?.worktreeId === null;
}

/** It reuses the worktree of an earlier take-over whose edits are not yet snapshotted. */
export function takeOver(task: Task): Task {
  const takeOver = { worktreeId: task.progress.takeOver?.worktreeId ?? null, summary: null };
  return park(
    update(task, { progress: { takeOver, stage: "work", approved: false } }),
    IN_YOUR_HANDS,
  );
}

export function handBack(task: Task, summary: string): Task {
  const worktreeId = task.progress.takeOver?.worktreeId ?? null;
  return retry(update(task, { progress: { takeOver: { worktreeId, summary } } }));
}
