import type { Channel } from "../../config/channels";
import type { Line } from "../line";

/** The variable that the channel's program reads its key from. */
function keyVariable(channel: Channel): string {
  if (channel.runner === "command") return channel.keyEnv ?? "MILLWRIGHT_KEY";
  return channel.auth === "bearer" ? "ANTHROPIC_AUTH_TOKEN" : "ANTHROPIC_API_KEY";
}

function keyOf(line: Line, channel: Channel): string | undefined {
  const stored = channel.keyStored ? line.storedKeys.get(channel.name) : undefined;
  return stored || (channel.keyEnv && line.env[channel.keyEnv]) || undefined;
}

/** Completes "does not have …". */
export function keySource(channel: Channel): string {
  return channel.keyEnv === undefined
    ? "the key stored in the editor"
    : `the key in ${channel.keyEnv}`;
}

export function lacksKey(line: Line, channel: Channel): boolean {
  return (channel.keyStored || channel.keyEnv !== undefined) && keyOf(line, channel) === undefined;
}

/** All that the channel asks of this process. It goes to the supervisor through a pipe. */
export function secretsOf(line: Line, channel: Channel): Record<string, string> {
  const asked = channel.passEnv.map((name) => [name, line.env[name]]);
  const entries = [...asked, [keyVariable(channel), keyOf(line, channel)]];
  return Object.fromEntries(entries.filter(([, value]) => value)) as Record<string, string>;
}
