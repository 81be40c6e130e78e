import { awaitsWorktree } from "../../core/tasks/take-over";
import type { Task } from "../../core/tasks/task";
import type { Line } from "../state/context";
import { refuseIfAway } from "../state/repository-presence";
import { siteOf } from "../state/project-context";
import type { Halt } from "../state/step";
import { lendWorktree, takeEdits } from "./take-over/worktree";
import { applyHalt, haltOn } from "../state/transitions";
import { install } from "./install";
import { judge } from "./gates";
import { work } from "./build";

async function takeStep(line: Line, task: Task): Promise<Halt> {
  refuseIfAway(line.store.projects.get(task.projectId));
  const { stage, takeOver } = task.progress;
  if (awaitsWorktree(task)) return lendWorktree(siteOf(line, task), task);
  if (takeOver) return takeEdits(line, task);
  if (stage === "work") return work(line, task);
  return (stage === "install" ? install : judge)(siteOf(line, task), task);
}

/** Takes a task as far as it can go without waiting for a session. */
export async function advanceTask(line: Line, task: Task): Promise<void> {
  const halt = await takeStep(line, task).catch((error: unknown) =>
    haltOn(line, task.projectId, error),
  );
  applyHalt(line, task, halt);
}
