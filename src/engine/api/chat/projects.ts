// Project names in the chat, and the current project and aliases that route a message.
import { existsSync } from "node:fs";
import { type Named, projectNames, type Route, routeOf } from "../../../core/chat/routing";
import { Refusal } from "../../../core/refusal";
import type { Store } from "../../../store/store";

export type ChatProject = Named & { paused: boolean; isCurrent: boolean };

const MAX_ALIASES = 200;

/** The projects whose checkout still exists. */
export function chatProjects(store: Store): ChatProject[] {
  const paused = store.projects.pausedIds();
  const { projectId } = store.chat.link();
  return projectNames(store.projects.all().filter(({ root }) => existsSync(root))).map((one) => ({
    ...one,
    paused: paused.has(one.id),
    isCurrent: one.id === projectId,
  }));
}

export function projectName(store: Store, id: number): string {
  const named = [...chatProjects(store), ...projectNames([store.projects.get(id)])];
  return named.find((one) => one.id === id)?.name ?? "";
}

/** The project of a task or ballot. Their ids are unique across projects. */
export function projectOf(store: Store, kind: "task" | "ballot", id: number): number {
  const found = kind === "task" ? store.tasks.find(id) : store.ballots.find(id);
  if (found) return found.projectId;
  throw kind === "task"
    ? new Refusal(`There is no task #${id}.`, "See the open ones with /status.")
    : new Refusal(`There is no ballot ${id}.`, "See the open ones with /ballots.");
}

/** Finds a message's project. One that it names becomes the default for later messages. */
export function route(store: Store, text: string, answered?: number): Route {
  const found = routeOf(text, chatProjects(store), store.chat.link(), answered);
  if (found.kind === "project" && found.isNamed) remember(store, found.projectId);
  return found;
}

/** Sets the default project, and an alias for it. A null project marks the alias as plain text. */
export function remember(store: Store, projectId: number | null, alias?: string): void {
  if (projectId !== null) store.chat.updateLink({ projectId });
  if (alias === undefined) return;
  const aliases = new Map(store.chat.link().aliases).set(alias, projectId);
  store.chat.updateLink({ aliases: [...aliases].slice(-MAX_ALIASES) });
}
