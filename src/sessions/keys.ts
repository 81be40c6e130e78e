import { hasOwnKey } from "../core/capacity/channel";
import { type RunnerChannel, runnerOf } from "./runners/table";

export type Keyring = { env: NodeJS.ProcessEnv; storedKeys: ReadonlyMap<string, string> };

function keyOf(keyring: Keyring, channel: RunnerChannel): string | undefined {
  const stored = channel.keyStored ? keyring.storedKeys.get(channel.name) : undefined;
  return stored || (channel.keyEnv && keyring.env[channel.keyEnv]) || undefined;
}

/** Completes "does not have …". */
export function keySource(channel: RunnerChannel): string {
  return channel.keyEnv === undefined
    ? "the key stored in the editor"
    : `the key in ${channel.keyEnv}`;
}

export function lacksKey(keyring: Keyring, channel: RunnerChannel): boolean {
  return hasOwnKey(channel) && keyOf(keyring, channel) === undefined;
}

/** The secrets that the channel needs. They go to the supervisor through a pipe. */
export function secretsOf(keyring: Keyring, channel: RunnerChannel): Record<string, string> {
  const asked = channel.passEnv.map((name) => [name, keyring.env[name]]);
  const entries = [...asked, [runnerOf(channel).keyVariable(channel), keyOf(keyring, channel)]];
  return Object.fromEntries(entries.filter(([, value]) => value)) as Record<string, string>;
}
