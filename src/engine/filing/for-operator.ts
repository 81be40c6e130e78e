// Files a task that thinks with the operator, such as a conversation or a board.
import * as moves from "../../core/tasks/moves";
import type { Task } from "../../core/tasks/task";
import type { Project } from "../../store/projects";
import type { Line } from "../line";
import { openSite } from "../site";
import { moveTask } from "../transitions";
import { fileTask, type Filing } from "./tasks";

/** The operator is there and waiting, so it goes ahead of the queue. */
function fileForOperator(line: Line, project: Project, filing: Filing): Task {
  return fileTask(openSite(line, project.id), {
    ...filing,
    priority: line.store.tasks.frontPriority(),
  });
}

/** Asking again finds the task that was filed the first time, and puts a cancelled one back to work. */
export function fileOnce(line: Line, project: Project, filing: Filing & { key: string }): Task {
  const earlier = line.store.tasks.withKey(project.id, filing.key);
  if (earlier?.state === "cancelled") moveTask(line, earlier, moves.retry, "Opened again.");
  return earlier ?? fileForOperator(line, project, filing);
}
