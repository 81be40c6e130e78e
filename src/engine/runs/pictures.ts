// Where a task's pictures are kept, and which of them show its work as it stands.
import { join } from "node:path";
import { predatesIds, type Task } from "../../core/tasks/task";
import type { Notes } from "../../core/verdicts/notes";
import type { Store } from "../../store/store";
import type { Home } from "../../system/home";

/** No agent or check may read it, or write there. */
export function picturesFolder({ state }: Home, task: Task): string {
  return join(state, "pictures", predatesIds(task) ? String(task.id) : task.uid);
}

/** The pictures of the last browser run, unless a later round was not visual. */
export function picturesNote(store: Store, taskId: number): Notes["pictures"] {
  const records = store.gateResults.ofTask(taskId);
  const last = records.findLast(({ notes }) => notes.pictures);
  // A round that stopped at an earlier gate says nothing of how the change looks.
  const hasLanded = store.tasks.get(taskId).commit !== null;
  return hasLanded && last?.round !== records.at(-1)?.round ? undefined : last?.notes.pictures;
}
