// The engine's words, fitted to a chat.
import type { Obstacle } from "../../core/refusal";

const IN_THE_CHAT_TOO =
  /"millwright (ballots|cancel|list|quota|resume|retry|show|undo|vote)\b([^"]*)"/g;

/** A next step that names a command of the CLI names the chat's instead, where it has the same. */
export function inChat(text: string): string {
  return text.replaceAll(
    IN_THE_CHAT_TOO,
    (_, name: string, rest: string) => `/${name}${rest.replace("--reason TEXT", "REASON")}`,
  );
}

export function obstacleText({ because, next }: Obstacle): string {
  return inChat(`${because}\n${next}`);
}
