// Credentials that the editor holds: stored keys, and its sign-in to a forge.
import * as vscode from "vscode";
import * as z from "zod";
import { type EditorSignIn, forgeKinds, type NewForge } from "../../engine/api/commands/forge";

const SECRET = "channelKeys";
const keysSchema = z.record(z.string(), z.string());

/** Channels' keys in the editor's SecretStorage. Every window sees a change to them. */
export class StoredKeys implements vscode.Disposable {
  /** Shared with each home's context, which reads it when a session starts. */
  readonly byChannel = new Map<string, string>();
  readonly #change = new vscode.EventEmitter<void>();
  /** A window has stored a key, and `byChannel` has it. */
  readonly onDidChange = this.#change.event;
  readonly #subscription: vscode.Disposable;

  constructor(private readonly secrets: vscode.SecretStorage) {
    this.#subscription = secrets.onDidChange(() => this.load().then(() => this.#change.fire()));
  }

  async load(): Promise<void> {
    const keys = keysSchema.parse(JSON.parse((await this.secrets.get(SECRET)) ?? "{}"));
    this.byChannel.clear();
    for (const [channel, key] of Object.entries(keys)) this.byChannel.set(channel, key);
  }

  async set(channel: string, key: string): Promise<void> {
    await this.load();
    this.byChannel.set(channel, key);
    await this.secrets.store(SECRET, JSON.stringify(Object.fromEntries(this.byChannel)));
  }

  dispose(): void {
    this.#subscription.dispose();
  }
}

/** Only for the server that issues the token, so that it is never sent to another. */
export function offeredSignIn({ kind, url }: NewForge): EditorSignIn | undefined {
  return forgeKinds[kind].editorSignIn?.(url, (key) =>
    vscode.workspace.getConfiguration().get(key),
  );
}

/** Only a command may prompt (`mayAsk`), since the engine runs unattended. */
export async function signIn(forge: NewForge, mayAsk = false): Promise<string | undefined> {
  const offered = offeredSignIn(forge);
  if (!offered) return undefined;
  const options = mayAsk ? { createIfNone: true } : { silent: true };
  const session = vscode.authentication.getSession(offered.provider, offered.scopes, options);
  // It throws if the operator declines, or the editor has no such provider.
  return (await Promise.resolve(session).catch(() => undefined))?.accessToken;
}
