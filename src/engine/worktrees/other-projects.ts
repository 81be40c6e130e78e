// The other projects that a task may read, as their trunks are now. Their checkouts stay closed.
import { join } from "node:path";
import { bullets, section } from "../../core/markdown";
import type { Task } from "../../core/tasks/task";
import { exportTree } from "../../git/export-tree";
import { folderOf } from "../../store/projects";
import { projectCopiesOf } from "../../system/beside-worktree";
import type { HomeContext } from "../state/context";
import { nameOfProject } from "../state/other-projects";
import { openProject, trunkTip } from "../state/project-context";
import { ready, type Step } from "../state/step";

export type ProjectCopy = { name: string; folder: string };

/** A project in which the task waited for another is read on the branch where that landed. */
export async function copyOtherProjects(
  context: HomeContext,
  task: Task,
  worktree: string,
): Promise<Step<ProjectCopy[]>> {
  const { tasks } = context.store;
  const copies: ProjectCopy[] = [];
  for (const id of task.origin.reads ?? []) {
    const awaited = tasks.dependencies(task.id).map((one) => tasks.get(one.id));
    const branch = awaited.findLast(({ projectId }) => projectId === id)?.target;
    const other = openProject(context, id, branch);
    const tip = await trunkTip(other);
    if (tip.kind !== "ready") return tip;
    const folder = join(projectCopiesOf(worktree), folderOf(other.project).whole);
    await exportTree(other.repository, tip.value.commit, { folder, gitDir: `${folder}.git` });
    copies.push({ name: nameOfProject(other.project), folder });
  }
  return ready(copies);
}

export function copiesNote(copies: ProjectCopy[]): string {
  const places = copies.map(({ name, folder }) => `${name}: ${folder}`);
  const rule = "You cannot change them, and your change must not refer to these paths.";
  return copies.length > 0
    ? section("Other projects that you may read", `${bullets(places)}\n\n${rule}`)
    : "";
}
