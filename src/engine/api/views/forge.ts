// A project's pull requests and issues. Public JSON.
import type { Obstacle } from "../../../core/refusal";
import type { Store } from "../../../store/store";
import type { ProjectContext } from "../../state/project-context";

export type Link = { number: number; url: string };

export type IssuesView = {
  watchedLabel: string | null;
  /** Why issues cannot be read or filed just now. */
  fault: Obstacle | null;
  /** `number` and `url` are null while it is yet to be filed. */
  issues: { number: number | null; url: string | null; task: number | null; idea: number | null }[];
};

function linkOf(known?: { number: number | null; url: string | null }): Link | null {
  return known?.number && known.url ? { number: known.number, url: known.url } : null;
}

export const pullRequestOf = (store: Store, taskId: number): Link | null =>
  linkOf(store.pullRequests.latest(taskId));

export const issueOf = (store: Store, taskId: number): Link | null =>
  linkOf(store.issues.ofTask(taskId));

export function issuesOf(store: Store, projectId: number): IssuesView {
  const watch = store.forgeWatches.find(projectId);
  const fault = watch?.hold ?? watch?.fault;
  return {
    watchedLabel: watch?.label ?? null,
    fault: fault ? { because: fault.because, next: fault.next } : null,
    issues: store.issues.ofProject(projectId).map(({ number, url, taskId, ideaId }) => {
      const task = taskId ?? store.backlog.find(ideaId ?? 0)?.queuedAs ?? null;
      return { number, url, task, idea: ideaId };
    }),
  };
}

export function usesForge(context: Pick<ProjectContext, "config" | "project" | "store">): boolean {
  const { config, store, project } = context;
  const isWatching = Boolean(store.forgeWatches.find(project.id)?.label);
  return config.land.via !== "local" || config.issues.file.length > 0 || isWatching;
}
