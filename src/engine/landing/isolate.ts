// When a batch cannot be landed, its tasks go on in smaller batches until the one at fault is alone.
import type { BatchEntry } from "../../core/tasks/batch";
import { withRetry } from "../../core/tasks/wait";
import { TrunkIsStuck } from "../../git/move/locks";
import type { Store } from "../../store/store";
import type { HomeContext } from "../state/context";
import { type ProjectContext, whenFilesChange } from "../state/project-context";
import { type Halt, pending, waitFor } from "../state/step";
import { applyHalt, haltOn } from "../state/transitions";

/** Batch size limits by task. Losing them only repeats the search. */
const limits = new WeakMap<HomeContext["store"], Map<number, number>>();

/** How many changes a batch that holds this task may have. */
export function batchLimitOf(store: Store, taskId: number): number {
  return limits.get(store)?.get(taskId) ?? Infinity;
}

/** Halves the batch for a halt that any of `entries` may have caused. A lone task gets the halt. */
export function isolate(context: ProjectContext, entries: BatchEntry[], halt: Halt): Halt {
  if (halt.kind === "pending") return halt;
  const { store } = context;
  const known = limits.get(store) ?? new Map<number, number>();
  limits.set(store, known);
  for (const id of known.keys()) if (store.tasks.get(id).state === "done") known.delete(id);
  store.transaction(() => {
    for (const { taskId, attempt } of entries) {
      known.set(taskId, Math.ceil(entries.length / 2));
      const task = store.tasks.get(taskId);
      const isCurrent = task.state === "landing" && task.progress.attempt === attempt;
      if (entries.length === 1 && isCurrent) applyHalt(context, task, halt);
    }
    store.projects.update(context.project.id, { batch: null });
  });
  return pending;
}

export function isolateError(context: ProjectContext, entries: BatchEntry[], error: unknown): Halt {
  // With an intent on record, only git can say which tasks are still to land.
  if (context.store.projects.get(context.project.id).intent) return pending;
  if (!(error instanceof TrunkIsStuck))
    return isolate(context, entries, haltOn(context, context.project.id, error));
  const because = `${context.trunk} could not be moved. ${error.message}`;
  const next = "Clear what it names. It then lands by itself.";
  const halt = waitFor(withRetry({ because, next, wake: whenFilesChange([]) }));
  for (const entry of entries) isolate(context, [entry], halt);
  return pending;
}
