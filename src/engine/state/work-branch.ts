// Whether the work branch is behind the store, and what waits until it is not.
import type { Task } from "../../core/tasks/task";
import { withRetry } from "../../core/tasks/wait";
import { branchFiles } from "../../git/repository";
import type { Project } from "../../store/projects";
import type { Line } from "./context";
import { isAway } from "./repository-presence";
import { type Site, whenFilesChange } from "./project-context";
import { type Halt, pending, waitFor } from "./step";

export const WORK_BRANCH = "millwright/work";

export function hasPapersDue({ store }: Line, project: Project): boolean {
  const isDue = project.papersFault === null && store.papers.due(project.id, 1).length > 0;
  return isDue && !isAway(project);
}

/** No agent starts on a task until what it will be judged by is on the work branch. */
export function contractHalt(site: Site, task: Task): Halt | undefined {
  if (!site.store.papers.isDue(task.projectId, "contract", task.id)) return undefined;
  const { papersFault } = site.store.projects.get(task.projectId);
  if (papersFault === null) return pending;
  return waitFor(
    withRetry({
      because: papersFault,
      next: 'Clear what git names, such as a branch called "millwright", then retry.',
      wake: whenFilesChange(branchFiles(site.repository, WORK_BRANCH)),
    }),
  );
}

/** Lets the work branch be tried again, for the operator may have mended the repository. */
export function forgetPapersFault({ store }: Line, projectId: number): void {
  if (store.projects.get(projectId).papersFault !== null)
    store.projects.update(projectId, { papersFault: null });
}
