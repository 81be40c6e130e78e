// What follows when a task's commit is on trunk, however it got there. Call these inside a transaction.
import { land } from "../../core/tasks/moves";
import { debtsOf } from "../../core/verdicts/evidence";
import type { Store } from "../../store/store";
import { learnFromLanding } from "../learning/retrospectives";
import type { HomeContext } from "../state/context";
import { midnightMs } from "../state/dates";
import { moveTask } from "../state/transitions";

/** Updates the trees on which the scorecard counts tests. Trunk may have moved since the gates. */
export function noteTrees(
  store: Store,
  taskId: number,
  trees: { treeBefore: string; treeAfter: string },
): void {
  const footprint = store.footprints.of(taskId);
  if (footprint) store.footprints.set({ ...footprint, ...trees });
}

export function recordLanding(
  context: HomeContext,
  taskId: number,
  commit: string,
  event: string,
): void {
  const { tasks, gateResults, backlog, duePages } = context.store;
  moveTask(context, tasks.get(taskId), (task) => land(task, commit), event);
  const task = tasks.get(taskId);
  const { projectId } = task;
  for (const { text, detail = "" } of debtsOf(gateResults.ofTask(taskId)))
    backlog.add({ projectId, kind: "debt", text, detail, fromTask: taskId, atMs: context.now() });
  learnFromLanding(context, task);
  duePages.markDue(projectId, "scorecard", midnightMs(context.now()));
}
