import { awaitsWorktree } from "../../core/tasks/take-over";
import type { Task } from "../../core/tasks/task";
import type { Line } from "../line";
import { openSite } from "../site";
import type { Halt } from "../step";
import { lendWorktree, takeEdits } from "../take-over/worktree";
import { applyHalt, haltOn } from "../transitions";
import { install } from "./install";
import { judge } from "./judge";
import { work } from "./work";

async function takeStep(line: Line, task: Task): Promise<Halt> {
  const { stage, takeOver } = task.progress;
  if (awaitsWorktree(task)) return lendWorktree(openSite(line, task.projectId), task);
  if (takeOver) return takeEdits(line, task);
  if (stage === "work") return work(line, task);
  return (stage === "install" ? install : judge)(openSite(line, task.projectId), task);
}

/** Takes a task as far as it can go without waiting for a session. */
export async function advanceTask(line: Line, task: Task): Promise<void> {
  const halt = await takeStep(line, task).catch((error: unknown) =>
    haltOn(line, task.projectId, error),
  );
  applyHalt(line, task, halt);
}
