import { awaitsWorktree } from "../../core/tasks/take-over";
import type { Task } from "../../core/tasks/task";
import type { HomeContext } from "../state/context";
import { contextOfTask } from "../state/project-context";
import { refuseIfMissing } from "../state/repository-presence";
import type { Halt } from "../state/step";
import { applyHalt, haltOn } from "../state/transitions";
import { work } from "./build";
import { judge } from "./gates";
import { install } from "./install";
import { lendWorktree, takeEdits } from "./take-over/worktree";

async function takeStep(context: HomeContext, task: Task): Promise<Halt> {
  refuseIfMissing(context.store.projects.get(task.projectId));
  const { stage, takeOver } = task.progress;
  if (awaitsWorktree(task)) return lendWorktree(contextOfTask(context, task), task);
  if (takeOver) return takeEdits(context, task);
  if (stage === "work") return work(context, task);
  return (stage === "install" ? install : judge)(contextOfTask(context, task), task);
}

/** Takes a task as far as it can go without waiting for a session. */
export async function advanceTask(context: HomeContext, task: Task): Promise<void> {
  const halt = await takeStep(context, task).catch((error: unknown) =>
    haltOn(context, task.projectId, error),
  );
  applyHalt(context, task, halt);
}
