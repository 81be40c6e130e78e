// Which tasks wake, wait and start. All of it is decided from the store and a few file times.
import { isDeepStrictEqual } from "node:util";
import { withdrawCacheGrants } from "../../config/settings-edits";
import { unlessRefused } from "../../core/refusal";
import {
  type Dependency,
  dependencyWait,
  dispatchOrder,
  unfinished,
} from "../../core/tasks/dispatch";
import { edit, park, requeue, start, waitInPlace, wake } from "../../core/tasks/moves";
import type { Task } from "../../core/tasks/task";
import type { Need } from "../../core/tasks/wait";
import type { Session } from "../../store/sessions";
import { Capacity, waitForCapacity } from "../capacity/capacity";
import { liftHolds, syncChannels } from "../capacity/channels";
import { pollForgeNow } from "../forge/holds";
import { furtherSlots, type SlotHolder } from "../runs/slots";
import type { HomeContext, StoreContext } from "../state/context";
import { openProject, usableSettings } from "../state/project-context";
import { moveTask, moveSilently } from "../state/transitions";
import { forgetWorkBranchFault } from "../state/work-branch";
import { overLimit } from "../work/flow/follow";
import { waitIsOver } from "../work/waits";
import type { IsOccupied } from "../worktrees/pool";
import type { Attempt } from "./faults";

/** Clears stored failures at start-up: this engine may have a key or program that the last lacked. */
export function resetOnStart(
  context: Pick<HomeContext, "home" | "now" | "store">,
  attempt: Attempt,
): void {
  unlessRefused(() => withdrawCacheGrants(context.home.settingsFile));
  context.store.transaction(() => {
    for (const { id } of context.store.projects.all()) {
      context.store.checkRuns.forgetTrunkFailures(id);
      forgetWorkBranchFault(context.store, id);
      attempt(`project ${id}`, () => pollForgeNow(context.store, id));
    }
    liftHolds(context);
    for (const task of context.store.tasks.open()) {
      if (task.wait?.wake.by === "files")
        attempt(`waking task ${task.id}`, () => moveTask(context, task, wake));
    }
  });
}

export function stopIfStale(
  context: Pick<HomeContext, "executor" | "store">,
  { id, taskId, attempt }: Session,
): void {
  if (taskId !== null && context.store.tasks.get(taskId).progress.attempt !== attempt)
    context.executor.stop(id);
}

/** If not, it updates the reason that the task's wait gives. */
function hasCapacity(context: StoreContext, capacity: Capacity, task: Task, need: Need): boolean {
  const answer = capacity.admit(task, need);
  if ("model" in answer) return true;
  const wait = waitForCapacity(answer, need);
  if (!isDeepStrictEqual(wait, task.wait)) moveTask(context, task, (now) => waitInPlace(now, wait));
  return false;
}

function fixTarget(context: HomeContext, { id, projectId }: Task): void {
  const target = unlessRefused(() => openProject(context, projectId).trunk);
  if (target !== undefined) moveSilently(context.store, id, (now) => edit(now, { target }));
}

/** Returns the open tasks as they stand afterwards. A task that `isStuck` takes a slot only from its own project. */
export function dispatch(
  context: HomeContext,
  isOccupied: IsOccupied,
  isStuck: IsOccupied,
  attempt: Attempt,
): Task[] {
  const { tasks, projects } = context.store;
  const paused = projects.pausedIds();
  const settings = usableSettings(context);
  if (settings) attempt("the channels", () => syncChannels(context, settings));
  const capacity = settings && new Capacity(context, settings);
  for (const task of tasks.open())
    if (task.target === null)
      attempt(`the target of task ${task.id}`, () => fixTarget(context, task));
  const revision = context.store.revision();
  const open = tasks.open();
  const atFirst = tasks.openDependencies();
  const dependenciesOf = (id: number): Dependency[] =>
    context.store.revision() === revision ? atFirst(id) : tasks.dependencies(id);
  const startable: Task[] = [];
  const holders: SlotHolder[] = [];

  const consider = (task: Task): void => {
    const occupied = isOccupied(task.projectId, task.id);
    if (task.state !== "failed" && task.state !== "landing" && overLimit(context, task))
      moveTask(context, task, (now) => overLimit(context, now) ?? now);
    else if (waitIsOver(context, task)) {
      if (task.wait?.retries) forgetWorkBranchFault(context.store, task.projectId);
      moveTask(context, task, wake);
    } else if (task.wait?.wake.by === "capacity") {
      if (
        capacity &&
        !paused.has(task.projectId) &&
        hasCapacity(context, capacity, task, task.wait.wake.need)
      )
        startable.push(task);
    } else if (task.state === "running" && paused.has(task.projectId) && !occupied) {
      moveTask(context, task, requeue);
    } else if (task.state === "running")
      holders.push({ projectId: task.projectId, taskId: task.id });
    else if (task.state === "queued" && !occupied) {
      const dependencies = dependenciesOf(task.id);
      const wait = dependencyWait(dependencies);
      if (wait) moveTask(context, task, (now) => park(now, wait));
      else if (unfinished(dependencies).length === 0 && !paused.has(task.projectId))
        startable.push(task);
    }
  };
  for (const task of open) attempt(`dispatching task ${task.id}`, () => consider(task));
  // A task that just woke may outrank the startable ones, so the next tick starts them.
  if (context.store.revision() !== revision) return tasks.open();

  holders.push(...furtherSlots(context.store));
  const stuck = holders.filter(({ projectId, taskId }) => isStuck(projectId, taskId));
  // With broken settings, tasks start one by one, only to wait with the reason.
  const slots = (settings?.concurrency ?? 1) - holders.length;
  const starting: Task[] = [];
  for (const task of startable.toSorted(dispatchOrder)) {
    if (starting.length >= slots + stuck.length) break;
    const freed = stuck.filter(({ projectId }) => projectId !== task.projectId).length;
    const begin = (): boolean => moveTask(context, task, start);
    if (starting.length < slots + freed && attempt(`starting task ${task.id}`, begin))
      starting.push(task);
  }
  return starting.length > 0 ? tasks.open() : open;
}
