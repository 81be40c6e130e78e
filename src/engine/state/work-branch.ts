// Whether the work branch is behind the store, and what waits until it is not.
import type { Task } from "../../core/tasks/task";
import { withRetry } from "../../core/tasks/wait";
import { branchFiles } from "../../git/repository";
import type { Project } from "../../store/projects";
import type { Store } from "../../store/store";
import { type ProjectContext, whenFilesChange } from "./project-context";
import { isRepositoryMissing } from "./repository-presence";
import { type Halt, pending, waitFor } from "./step";

export const WORK_BRANCH = "millwright/work";

export function hasPagesDue(store: Store, project: Project): boolean {
  const isDue = project.workBranchFault === null && store.duePages.due(project.id, 1).length > 0;
  return isDue && !isRepositoryMissing(project);
}

/** No agent starts on a task until what it will be judged by is on the work branch. */
export function contractHalt(
  context: Pick<ProjectContext, "repository" | "store">,
  task: Task,
): Halt | undefined {
  if (!context.store.duePages.isDue(task.projectId, "contract", task.id)) return undefined;
  const { workBranchFault } = context.store.projects.get(task.projectId);
  if (workBranchFault === null) return pending;
  return waitFor(
    withRetry({
      because: workBranchFault,
      next: 'Clear what git names, such as a branch called "millwright", then retry.',
      wake: whenFilesChange(branchFiles(context.repository, WORK_BRANCH)),
    }),
  );
}

/** Lets the work branch be tried again, for the operator may have mended the repository. */
export function forgetWorkBranchFault(store: Store, projectId: number): void {
  if (store.projects.get(projectId).workBranchFault !== null)
    store.projects.update(projectId, { workBranchFault: null });
}
