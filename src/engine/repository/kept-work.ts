// Asks git whether a task's work still exists, before a message says that it is kept.
import type { Obstacle } from "../../core/refusal";
import type { Task } from "../../core/tasks/task";
import { confirmedRef } from "../../git/work-refs";
import type { GitContext } from "../state/context";
import { repositoryWithId } from "../state/project-context";

const IS_KEPT = " Its work is kept.";

/** The ref that holds its unlanded work at this moment. */
export function keptAt(context: GitContext, task: Task): string | null {
  const { work } = task.build;
  if (task.state === "done" || work?.tree === work?.base.tree) return null;
  return confirmedRef(repositoryWithId(context, task.projectId), task) ?? null;
}

/** For the end of a receipt. It is empty unless git confirms it. */
export function keptWords(context: GitContext, task: Task): string {
  return keptAt(context, task) === null ? "" : IS_KEPT;
}

/** Rechecks a wait's claim that the work is kept, since git may have lost it meanwhile. */
export function withWorkConfirmed(context: GitContext, task: Task, wait: Obstacle): Obstacle {
  if (!wait.next.includes(IS_KEPT)) return wait;
  return { ...wait, next: wait.next.replace(IS_KEPT, keptWords(context, task)) };
}
