// Adapts the engine's text to the chat.
import { tagOf } from "../../core/chat/card";
import type { Named } from "../../core/chat/routing";
import type { Obstacle } from "../../core/refusal";
import { clip, listed, oneLine } from "../../core/text";
import { projectName } from "../../engine/api/chat/projects";
import type { StoreContext } from "../../engine/state/context";

const MAX_ROW_LENGTH = 160;
const MAX_PROJECTS = 20;

const IN_THE_CHAT_TOO =
  /"millwright (ballots|cancel|list|quota|resume|retry|show|undo|vote)\b([^"]*)"/g;

/** Rewrites "millwright retry 3" as "/retry 3", for the commands that the chat has too. */
export function inChat(text: string): string {
  return text.replaceAll(
    IN_THE_CHAT_TOO,
    (_, name: string, rest: string) => `/${name}${rest.replace("--reason TEXT", "REASON")}`,
  );
}

export function obstacleText({ because, next }: Obstacle): string {
  return inChat(`${because}\n${next}`);
}

/** Such as "shop #12". */
export function tagFor(
  store: StoreContext["store"],
  projectId: number,
  tasks: readonly number[],
): string {
  return tagOf(projectName(store, projectId), tasks);
}

export function projectList(projects: readonly Named[]): string {
  const names = projects.map(({ name }) => name);
  return listed(names, MAX_PROJECTS);
}

export function short(text: string): string {
  return clip(oneLine(text), MAX_ROW_LENGTH);
}
