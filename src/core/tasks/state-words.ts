import type { Task, TaskState } from "./task";
import { kindOfWait } from "./wait";

const wordsByState: Record<TaskState, string> = {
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
  if (wait && state === "waiting") return kindOfWait(wait).words;
  if (state === "done" && commit === null) return "is finished";
  return wordsByState[state];
}
