// The later work that depends on a task, shown before a veto or undo.
import { isLockFile } from "../../../core/changes/dependency-files";
import { folderHolds } from "../../../core/paths";
import type { Task, TaskState } from "../../../core/tasks/task";
import { listed } from "../../../core/text";
import type { Store } from "../../../store/store";

export type VetoImpact = { id: number; title: string; state: TaskState; because: string };

function overlaps(store: Store, task: Task): [number, string][] {
  if (task.state !== "done") return [];
  const own = new Set(store.footprints.of(task.id)?.paths.filter((path) => !isLockFile(path)));
  return store.footprints.landedSince(task.projectId, task.changedAtMs).flatMap((later) => {
    const shared = later.paths.filter((path) => own.has(path));
    return shared.length > 0 ? [[later.taskId, `It has since changed ${listed(shared, 3)}.`]] : [];
  });
}

/** Later tasks that share its ballot about a new folder, or that changed files in that folder. */
function inItsFolders(store: Store, task: Task): [number, string][] {
  const isLater = ({ id, state, changedAtMs }: Task): boolean =>
    id !== task.id && (state !== "done" || changedAtMs >= task.changedAtMs);
  return store.ballots.ofTask(task.id).flatMap(({ facts, tasks, colour }) =>
    facts.flatMap(({ folder }) => {
      if (folder === undefined || colour === "green") return [];
      const withFiles = store.footprints
        .landedSince(task.projectId, task.changedAtMs)
        .filter(({ paths }) => paths.some((path) => folderHolds(folder, path)));
      return [...tasks, ...withFiles.map(({ taskId }) => taskId)]
        .filter((id) => isLater(store.tasks.get(id)))
        .map((id): [number, string] => [id, `It builds on ${folder}/.`]);
    }),
  );
}

/**
 * Tasks that run after these, however indirectly, later landings in the same files, and what builds
 * on a folder that they added. Only the last kind may be among `taskIds`.
 */
export function vetoImpactOf(store: Store, taskIds: readonly number[]): VetoImpact[] {
  const { tasks } = store;
  const reasons = new Map(taskIds.map((id) => [id, ""]));
  const note = (id: number, because: string): void => {
    if (!reasons.has(id)) reasons.set(id, because);
  };
  for (const id of reasons.keys()) {
    for (const dependent of tasks.dependents(id)) note(dependent.id, `It depends on #${id}.`);
  }
  for (const [id, because] of taskIds.flatMap((own) => overlaps(store, tasks.get(own))))
    note(id, because);
  const [first] = taskIds
    .map((id) => tasks.get(id))
    .filter(({ state }) => state === "done")
    .toSorted((a, b) => a.changedAtMs - b.changedAtMs);
  for (const [id, because] of first ? inItsFolders(store, first) : []) reasons.set(id, because);
  return [...reasons].flatMap(([id, because]) => {
    const { title, state } = tasks.get(id);
    return because === "" || state === "cancelled" ? [] : { id, title, state, because };
  });
}
