import { dependencyWait } from "../../core/tasks/dispatch";
import type { Task } from "../../core/tasks/task";
import { isRetryDue } from "../../core/time";
import { fingerprint } from "../../system/fingerprint";
import type { HomeContext } from "../state/context";
import { isGrantedByHand } from "../worktrees/denials";
import { itemsAreFinished } from "./flow/items";

/** A wait for capacity is not ended here: such a task competes for a slot like a queued one. */
export function waitIsOver(context: HomeContext, task: Task): boolean {
  const { id, wait } = task;
  if (!wait) return false;
  if (wait.retryAtMs !== undefined && isRetryDue(wait.retryAtMs, context.now())) return true;
  switch (wait.wake.by) {
    case "files":
      return fingerprint(wait.wake.paths) !== wait.wake.fingerprint;
    case "dependencies":
      return dependencyWait(context.store.tasks.dependencies(id))?.because !== wait.because;
    case "items":
      return itemsAreFinished(context.store, task);
    case "ballot":
      return wait.topic === "access" && isGrantedByHand(context, wait.wake.ballot);
    case "operator":
    case "capacity":
    case "forge":
      return false;
  }
}
