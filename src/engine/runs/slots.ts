// `concurrency` gives each running task a slot. Sessions that run side by side take one each.
import type { Store } from "../../store/store";
import type { ProjectContext } from "../state/project-context";
import { pooled } from "../worktrees/pool";

export type SlotHolder = { projectId: number; taskId: number | null };

/** One for each slot that is taken, apart from the first of each running task. */
export function furtherSlots(store: Store): SlotHolder[] {
  const running = new Set(
    store.tasks.open().flatMap(({ id, state }) => (state === "running" ? id : [])),
  );
  const sessions = store.sessions.open().filter(({ taskId }) => taskId !== null);
  // A cancelled task's agent counts until it has stopped.
  const stopping = sessions.filter(({ taskId }) => !running.has(taskId ?? NaN));
  const readers = sessions.filter((one) => one.role && !one.edits && !stopping.includes(one));
  const projectOf = new Map(readers.map(({ taskId, projectId }) => [taskId, projectId]));
  // Worktrees are counted, since a session has its own before it is on record.
  const beside = [...projectOf].flatMap(([taskId, projectId]) =>
    pooled(store, projectId)
      .filter(({ pool, lease }) => pool === "agents" && lease?.taskId === taskId)
      .slice(1)
      .map(() => ({ projectId, taskId })),
  );
  return [...stopping, ...beside];
}

export function hasFreeSlot({
  settings,
  store,
}: Pick<ProjectContext, "settings" | "store">): boolean {
  const running = store.tasks.open().filter(({ state }) => state === "running");
  return running.length + furtherSlots(store).length < settings.concurrency;
}
