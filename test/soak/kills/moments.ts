// Where the engine is in its work, as another process can tell from the store.
import type { HomeContext } from "../../../src/engine/state/context";

export const moments = [
  "preparing",
  "building",
  "checking",
  "reviewing",
  "in the merge queue",
  "moving trunk",
] as const;

export type Moment = (typeof moments)[number];

/** Several tasks are under way, so several moments hold at once. */
export function momentsNow({ store }: HomeContext, projectId: number): Moment[] {
  return store.read(() => {
    const sessions = store.sessions.open();
    const tasks = store.tasks.open();
    const hasSession = (id: number) => sessions.some(({ taskId }) => taskId === id);
    const holds: Record<Moment, boolean> = {
      preparing: tasks.some(({ id, state }) => state === "running" && !hasSession(id)),
      building: sessions.some(({ role }) => role === "builder"),
      checking: sessions.some(({ role }) => role === null),
      reviewing: sessions.some(({ role }) => role === "reviewer"),
      "in the merge queue": tasks.some(({ state }) => state === "landing"),
      "moving trunk": store.projects.get(projectId).intent !== null,
    };
    return moments.filter((moment) => holds[moment]);
  });
}
