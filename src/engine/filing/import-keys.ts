// How a task of an imported list is known again. The keys are stored, so their shapes never change.
import { relative } from "node:path";
import type { Plan, PlannedTask } from "../../core/plans/plan";
import type { Task } from "../../core/tasks/task";
import { clip, oneLine } from "../../core/text";
import { digest } from "../../system/fingerprint";
import { real } from "../../system/paths";
import { projectOfPlanned } from "../state/other-projects";
import type { ProjectContext } from "../state/project-context";
import { MAX_TITLE_CHARACTERS } from "./tasks";

type Scope = Pick<ProjectContext, "project" | "store">;

/** The heading in a task's description under which the rest of its plan stands. */
export const PART_OF = "The plan that it is part of";

export type Source = {
  name: string;
  stream?: string;
  /** The path of the file's folder. */
  folder?: string;
};

export type ImportKeys = {
  /** The tasks that were filed before, and have not been cancelled. */
  earlier: Map<PlannedTask, Task>;
  /** What was filed for an id that the list only mentions. */
  withId(id: string): Task | undefined;
  /** A key that no task has yet. */
  freeKey(task: PlannedTask): string;
};

/** Every task that was filed under a stem, oldest first. A cancelled one is filed again. */
function filings({ store, project }: Scope, stem: string): Task[] {
  const found: Task[] = [];
  for (;;) {
    const task = store.tasks.withKey(project.id, `${stem} ${found.length + 1}`);
    if (!task) return found;
    found.push(task);
  }
}

/** A title without the "T003" or "2.1" before it, which changes when a list is numbered anew. */
function wordsOf(title: string): string {
  return clip(title, MAX_TITLE_CHARACTERS)
    .replace(/^\W*(T\d+[a-z]?|\d[\d.]*)\W* /i, "")
    .slice(0, MAX_TITLE_CHARACTERS / 2);
}

/** Where a tool counts from 1 in each list, the same words outweigh the same id. */
function matchIds(plan: Plan, live: (id: string) => Task[]): Map<PlannedTask, Task> {
  const isCounted = plan.numbering !== undefined;
  const own = new Map<PlannedTask, Task[]>();
  for (const task of plan.tasks)
    if (task.id !== undefined && (isCounted || !task.isTicked)) own.set(task, live(task.id));
  const free = new Map([...own.values()].flat().map((one) => [one.id, one]));
  const matched = new Map<PlannedTask, Task>();
  const claim = (choose: (task: PlannedTask, filed: Task[]) => Task | undefined): void => {
    for (const [task, filed] of own) {
      const unclaimed = filed.filter(({ id }) => free.has(id));
      const found = matched.has(task) ? undefined : choose(task, unclaimed);
      if (found && free.delete(found.id)) matched.set(task, found);
    }
  };
  const alike = (task: PlannedTask, filed: Task[]): Task | undefined =>
    filed.find(({ title }) => wordsOf(title) === wordsOf(task.title));
  claim(alike);
  if (isCounted) claim((task) => alike(task, [...free.values()]));
  const isAnotherList = isCounted && free.size > Math.max(matched.size, 1);
  if (!isAnotherList) claim((_, filed) => filed.at(-1));
  return matched;
}

function keysInProject(scope: Scope, plan: Plan, { name, stream, folder }: Source): ImportKeys {
  const live = (stem: string): Task[] =>
    filings(scope, stem).filter(({ state }) => state !== "cancelled");
  const list = plan.numbering === undefined ? [] : [name, plan.numbering];
  const idStem = (id: string): string => `plan id ${digest([list, stream, id])}`;
  const titleStem = (title: string, namesake: number): string =>
    `plan ${digest([name, plan.title, stream, title, namesake])}`;

  const place = folder === undefined ? "" : relative(scope.project.root, real(folder));
  const placedStem = (title: string, namesake: number): string =>
    `plan in ${digest([place, titleStem(title, namesake)])}`;

  const earlier = matchIds(plan, (id) => live(idStem(id)));
  const stems = new Map<PlannedTask, string>();
  const namesakes = new Map<string, number>();
  for (const task of plan.tasks) {
    const title = task.writtenTitle ?? task.title;
    const namesake = namesakes.get(title) ?? 0;
    namesakes.set(title, namesake + 1);
    if (task.isTicked) continue;
    const byTitle = placedStem(title, namesake);
    stems.set(task, task.id === undefined ? byTitle : idStem(task.id));
    // Earlier versions knew every task by its title, wherever its file lay, and filed some groups as one task.
    const holdsIt = ({ id }: Task): boolean =>
      oneLine(scope.store.tasks.contract(id).body.split(PART_OF)[0] ?? "").includes(title);
    const found =
      earlier.get(task) ??
      live(byTitle)[0] ??
      live(titleStem(title, namesake))[0] ??
      task.within.flatMap((group) => live(titleStem(group, 0))).find(holdsIt);
    if (found) earlier.set(task, found);
  }
  return {
    earlier,
    withId: (id) => (plan.numbering === undefined ? live(idStem(id)).at(-1) : undefined),
    freeKey(task) {
      const stem = stems.get(task) ?? "";
      return `${stem} ${filings(scope, stem).length + 1}`;
    },
  };
}

/** A key is kept in the project where its task is filed. */
export function importKeys(scope: Scope, plan: Plan, source: Source): ImportKeys {
  const own = keysInProject(scope, plan, source);
  const byProject = new Map([[scope.project.id, own]]);
  const keysOf = (task: PlannedTask): ImportKeys => {
    const project = projectOfPlanned(scope, task);
    const keys = byProject.get(project.id) ?? keysInProject({ ...scope, project }, plan, source);
    byProject.set(project.id, keys);
    return keys;
  };
  const earlier = plan.tasks.flatMap((task) => {
    const filed = keysOf(task).earlier.get(task);
    return filed ? [[task, filed] as const] : [];
  });
  return { ...own, earlier: new Map(earlier), freeKey: (task) => keysOf(task).freeKey(task) };
}
