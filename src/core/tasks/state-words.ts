import type { Task, TaskState } from "./task";

const standings: Record<TaskState, string> = {
  queued: "is queued",
  running: "is running",
  landing: "is in the merge queue",
  waiting: "is waiting",
  done: "has landed",
  failed: "failed",
  cancelled: "was cancelled",
};

/** Completes a sentence that starts with the task's number. */
export function stateWords({
  state,
  wait,
  commit,
}: Pick<Task, "state"> & Partial<Pick<Task, "wait" | "commit">>): string {
  if (wait?.topic === "takenOver") return "is in your hands";
  if (wait?.wake.by === "ballot") return "waits for your vote";
  if (wait?.wake.by === "dependencies") return "waits for another task";
  if (wait?.wake.by === "items") return "waits for its items";
  if (wait?.wake.by === "forge") return "waits on its forge";
  if (state === "done" && commit === null) return "is finished";
  return standings[state];
}
