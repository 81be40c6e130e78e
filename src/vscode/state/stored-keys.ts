import type * as vscode from "vscode";
import * as z from "zod";

const SECRET = "channelKeys";
const keysSchema = z.record(z.string(), z.string());

/** Channels' keys in the editor's SecretStorage. Every window sees a change to them. */
export class StoredKeys implements vscode.Disposable {
  /** Shared with each line, which reads it when a session starts. */
  readonly byChannel = new Map<string, string>();
  readonly #subscription: vscode.Disposable;

  constructor(private readonly secrets: vscode.SecretStorage) {
    this.#subscription = secrets.onDidChange(() => this.load());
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
