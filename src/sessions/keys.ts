// Which of this process's secrets a channel gets.

export type KeyedChannel = {
  name: string;
  runner: "claude" | "api" | "command";
  auth?: "key" | "bearer";
  keyEnv?: string;
  keyStored: boolean;
  passEnv: string[];
};

export type Keyring = { env: NodeJS.ProcessEnv; storedKeys: ReadonlyMap<string, string> };

/** The variable that the channel's program reads its key from. */
function keyVariable(channel: KeyedChannel): string {
  if (channel.runner === "command") return channel.keyEnv ?? "MILLWRIGHT_KEY";
  return channel.auth === "bearer" ? "ANTHROPIC_AUTH_TOKEN" : "ANTHROPIC_API_KEY";
}

function keyOf(keyring: Keyring, channel: KeyedChannel): string | undefined {
  const stored = channel.keyStored ? keyring.storedKeys.get(channel.name) : undefined;
  return stored || (channel.keyEnv && keyring.env[channel.keyEnv]) || undefined;
}

/** Completes "does not have …". */
export function keySource(channel: KeyedChannel): string {
  return channel.keyEnv === undefined
    ? "the key stored in the editor"
    : `the key in ${channel.keyEnv}`;
}

export function lacksKey(keyring: Keyring, channel: KeyedChannel): boolean {
  return (
    (channel.keyStored || channel.keyEnv !== undefined) && keyOf(keyring, channel) === undefined
  );
}

/** All that the channel asks of this process. It goes to the supervisor through a pipe. */
export function secretsOf(keyring: Keyring, channel: KeyedChannel): Record<string, string> {
  const asked = channel.passEnv.map((name) => [name, keyring.env[name]]);
  const entries = [...asked, [keyVariable(channel), keyOf(keyring, channel)]];
  return Object.fromEntries(entries.filter(([, value]) => value)) as Record<string, string>;
}
