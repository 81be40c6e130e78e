// Finds Temporal's worker SDK. Its native parts are too large to ship, so its types are not here either.
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { quote } from "shell-quote";
import { messageOf, Refusal } from "../core/refusal";
import type { ConnectionOptions } from "../sessions/executors/temporal/link";

const PACKAGE = "@temporalio/worker";
const VERSION = "1.28.0";

export type ActivityContext = {
  info: { attempt: number; taskToken: Uint8Array; heartbeatDetails: unknown };
  /** Aborts on a cancel, and when the attempt is found to have been abandoned. */
  cancellationSignal: AbortSignal;
  /** Throttled, and sent in the background. */
  heartbeat(details: unknown): void;
  /** This one is answered by the server, and rejects unless the attempt is still wanted. */
  client: { activity: { heartbeat(taskToken: Uint8Array, details: unknown): Promise<void> } };
};

type Connection = { close(): Promise<void> };

export type Poller = { run(): Promise<void>; shutdown(): void; getState(): string };

export type PollerOptions = {
  connection: Connection;
  namespace: string;
  taskQueue: string;
  identity: string;
  activities: Record<string, (input: unknown) => Promise<unknown>>;
  maxConcurrentActivityTaskExecutions?: number;
  maxHeartbeatThrottleInterval?: number;
  shutdownGraceTime?: number;
};

export type Sdk = {
  Runtime: { install(options: object): void };
  DefaultLogger: new (level: "ERROR", write: (entry: { message: string }) => void) => object;
  NativeConnection: { connect(options: ConnectionOptions): Promise<Connection> };
  Worker: { create(options: PollerOptions): Promise<Poller> };
  Context: { current(): ActivityContext };
};

function entryUnder(folder: string): string | undefined {
  try {
    return createRequire(join(folder, "package.json")).resolve(PACKAGE);
  } catch {
    return undefined;
  }
}

/** Looks in each folder in turn. Throws a refusal that says how to install it in the first. */
export function loadSdk(folders: [string, ...string[]]): Sdk {
  const prefix = resolve(folders[0]);
  const install = `npm install --prefix ${quote([prefix])} --ignore-scripts ${PACKAGE}@${VERSION}`;
  const entry = folders.map((folder) => entryUnder(resolve(folder))).find(Boolean);
  if (!entry) throw new Refusal(`A worker needs ${PACKAGE}, which is not installed.`, install);
  try {
    const beside = createRequire(entry);
    const { version }: { version: string } = beside(`${PACKAGE}/package.json`);
    const isOlder = version.localeCompare(VERSION, "en", { numeric: true }) < 0;
    if (isOlder || !version.startsWith("1.")) throw new Error(`It is version ${version}.`);
    return { ...beside(entry), Context: beside("@temporalio/activity").Context };
  } catch (error) {
    const [why] = messageOf(error).split("\n");
    throw new Refusal(`${PACKAGE} at ${entry} cannot be used. ${why}`, install);
  }
}
