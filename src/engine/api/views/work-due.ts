import { unlessBroken } from "../../../core/refusal";
import { dependencyWait, unfinished } from "../../../core/tasks/dispatch";
import { awaitsWorktree } from "../../../core/tasks/take-over";
import type { Task } from "../../../core/tasks/task";
import type { Session } from "../../../store/sessions";
import { Capacity } from "../../capacity/capacity";
import { isForgeDue } from "../../landing/pull-requests/sync";
import { nextToValidate } from "../../learning/auto-queue";
import { needsReconciling } from "../../repository/reconcile";
import { hasJobDue } from "../../schedule/scheduler";
import type { HomeContext } from "../../state/context";
import { awaitsDiskSpace, fullDiskObstacle } from "../../state/full-disk";
import { usableSettings } from "../../state/project-context";
import { hasPagesDue } from "../../state/work-branch";
import { waitIsOver } from "../../work/waits";

/** Whether anything is under way, or will be within `horizonMs`, with no help from a person. */
export function workIsDueWithin(context: HomeContext, horizonMs: number): boolean {
  const { store } = context;
  const settings = usableSettings(context);
  const capacity = settings && new Capacity(context, settings);
  const isSoon = (atMs: number): boolean => atMs <= context.now() + horizonMs;
  const isDue = (task: Task): boolean => {
    const { wait } = task;
    switch (wait?.wake.by) {
      case undefined: {
        const dependencies = store.tasks.dependencies(task.id);
        return unfinished(dependencies).length === 0 || dependencyWait(dependencies) !== undefined;
      }
      case "capacity": {
        const answer = capacity?.admit(task, wait.wake.need);
        return answer !== undefined && ("model" in answer || isSoon(answer.untilMs ?? Infinity));
      }
      case "forge": {
        const { lookAtMs = 0 } =
          store.pullRequests.liveOf(task.id) ?? store.forgeWatches.find(task.projectId) ?? {};
        return wait.wake.on === "forge" && isSoon(lookAtMs);
      }
      case "operator":
      case "ballot":
      case "dependencies":
      case "items":
      case "files":
        if (wait.retries === "quiet" && isSoon(wait.retryAtMs ?? Infinity)) return true;
        return waitIsOver(context, task);
    }
  };
  if (fullDiskObstacle(context.home)) return false;
  // A record that cannot be read counts as not due, so that it does not hide the others.
  const any = <T>(all: T[], test: (one: T) => boolean): boolean =>
    all.some((one) => unlessBroken(() => test(one)));
  const canBeCollected = ({ taskId }: Session): boolean =>
    taskId === null || !awaitsDiskSpace(store.tasks.get(taskId));
  return store.read(() => {
    const projects = store.projects.all();
    if (any(store.sessions.open(), canBeCollected) || projects.some(({ intent }) => intent))
      return true;
    if (any(projects, (project) => hasPagesDue(context.store, project))) return true;
    if (any(projects, (project) => needsReconciling(context.store, project))) return true;
    // Future jobs do not count, or a nightly job would keep the machine awake all day.
    if (
      settings &&
      unlessBroken(() => hasJobDue(context, settings) || nextToValidate(context, settings))
    )
      return true;
    const open = store.tasks
      .open()
      .filter((task) => projects.some(({ id }) => id === task.projectId));
    if (any(projects, (project) => isForgeDue(context, project, open))) return true;
    const paused = store.projects.pausedIds();
    if (open.some(awaitsWorktree)) return true;
    return any(
      open,
      (task) => task.state === "running" || (!paused.has(task.projectId) && isDue(task)),
    );
  });
}
