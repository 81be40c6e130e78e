// What rests on a task, shown before the task is taken back.
import { isLockFile } from "../../core/changes/dependency-files";
import type { Task, TaskState } from "../../core/tasks/task";
import { listed } from "../../core/text";
import type { Line } from "../line";

export type Fallout = { id: number; title: string; state: TaskState; because: string };

function overlaps({ store }: Line, task: Task): [number, string][] {
  if (task.state !== "done") return [];
  const own = new Set(store.footprints.of(task.id)?.paths.filter((path) => !isLockFile(path)));
  return store.footprints.landedSince(task.projectId, task.changedAtMs).flatMap((later) => {
    const shared = later.paths.filter((path) => own.has(path));
    return shared.length > 0 ? [[later.taskId, `It has since changed ${listed(shared, 3)}.`]] : [];
  });
}

/** Tasks that run after these, however indirectly, and later landings in the same files. */
export function falloutOf(line: Line, taskIds: readonly number[]): Fallout[] {
  const { tasks } = line.store;
  const reasons = new Map(taskIds.map((id) => [id, ""]));
  const note = (id: number, because: string): void => {
    if (!reasons.has(id)) reasons.set(id, because);
  };
  for (const id of reasons.keys()) {
    for (const dependent of tasks.dependents(id)) note(dependent.id, `It depends on #${id}.`);
  }
  for (const [id, because] of taskIds.flatMap((own) => overlaps(line, tasks.get(own))))
    note(id, because);
  return [...reasons].flatMap(([id, because]) => {
    const { title, state } = tasks.get(id);
    return taskIds.includes(id) || state === "cancelled" ? [] : { id, title, state, because };
  });
}
