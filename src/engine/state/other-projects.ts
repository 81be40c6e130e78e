// Finds the projects and tasks that a task of another project names.
import { basename, resolve } from "node:path";
import { Refusal } from "../../core/refusal";
import { isCheckOnly, type Task } from "../../core/tasks/task";
import { listed } from "../../core/text";
import type { Project } from "../../store/projects";
import type { Store } from "../../store/store";
import { real } from "../../system/paths";

export const nameOfProject = ({ root }: Project): string => basename(root);

/** By its folder, as a path from `from`, or else by that folder's name. Throws a refusal. */
export function projectNamed(store: Store, name: string, from: string): Project {
  const all = store.projects.all();
  const atPath = all.find(({ root }) => root === real(resolve(from, name)));
  const named = all.filter((one) => nameOfProject(one).toLowerCase() === name.toLowerCase());
  const [found, another] = atPath ? [atPath] : named;
  if (found && !another) return found;
  if (another) {
    const next = `Give its folder: ${listed(named.map(({ root }) => root))}.`;
    throw new Refusal(`More than one project is named "${name}".`, next, "input");
  }
  const others =
    all.length > 0 ? `Name one of ${listed(all.map(nameOfProject), 20)}, or set` : "Set";
  const next = `${others} that one up, in the editor or with "millwright init".`;
  throw new Refusal(`No project that is set up here is "${name}".`, next, "input");
}

/** Where a task of a plan is filed: in the project that it names, or else in the plan's own. */
export function projectOfPlanned(
  { store, project }: { store: Store; project: Project },
  task: { project?: string },
): Project {
  return task.project === undefined ? project : projectNamed(store, task.project, project.root);
}

/** The ids of the projects that a task of `own` may read. It reads its own anyway. */
export function projectsToRead(store: Store, own: Project, names: string[] = []): number[] {
  const ids = names.map((name) => projectNamed(store, name, own.root).id);
  return [...new Set(ids)].filter((id) => id !== own.id);
}

/** All projects share one run of numbers. Throws a refusal. */
export function taskAnywhere(store: Store, id: number): Task {
  const task = store.tasks.find(id);
  if (task) return task;
  throw new Refusal(
    `There is no task #${id} in any project.`,
    'Look in the queue, or run "millwright list".',
  );
}

/** Throws a refusal for one that would never land. */
export function taskToWaitFor(store: Store, id: number): Task {
  const task = taskAnywhere(store, id);
  if (!isCheckOnly(task)) return task;
  const because = `#${id} only checks its branch, and lands nothing to wait for.`;
  throw new Refusal(because, "Submit that branch to land, and wait for the new task.", "input");
}

/** Such as "#3, #4 in api", as seen from one project. */
export function numberedFrom(store: Store, projectId: number, tasks: { id: number }[]): string {
  const words = tasks.map(({ id }) => {
    const other = store.tasks.get(id).projectId;
    return other === projectId ? `#${id}` : `#${id} in ${nameOfProject(store.projects.get(other))}`;
  });
  return listed(words);
}
