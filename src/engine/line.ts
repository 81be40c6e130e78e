import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { ForgeSettings } from "../config/forges";
import { Refusal } from "../core/refusal";
import type { Executor } from "../sessions/executor";
import { RemoteExecutor } from "../sessions/remote/remote-executor";
import { Database, STORE_VERSION } from "../store/database";
import { type Store, storeOver } from "../store/store";
import { type Home, openHome } from "../system/home";
import type { Installation } from "../system/installation";
import { raiseSignal } from "../system/signal";
import { Seat } from "./seat";

/** One process's hold on a `MILLWRIGHT_HOME`. Doors and the engine all work through one. */
export type Line = {
  home: Home;
  installation: Installation;
  store: Store;
  executor: Executor;
  /** This process's environment. Little of it reaches a session. */
  env: NodeJS.ProcessEnv;
  /** By channel. Only the editor can read its SecretStorage, so only it fills this. */
  storedKeys: Map<string, string>;
  /** The token of the editor's own sign-in to a forge, if it has one. */
  signIn?(forge: ForgeSettings): Promise<string | undefined>;
  now(): number;
  close(): void;
};

const MIGRATION_PATIENCE_MS = 30_000;

export function storeFile(home: Home): string {
  return join(home.state, "millwright.sqlite");
}

/** An older leader sees the claim on its seat and gives way. */
async function migrateWhenSeated(database: Database, seat: Seat): Promise<void> {
  const deadline = performance.now() + MIGRATION_PATIENCE_MS;
  try {
    while (database.version < STORE_VERSION) {
      if (seat.take()) return database.migrate();
      if (performance.now() > deadline) {
        throw new Refusal(
          "The store needs an upgrade, and an older Millwright is still running the queue.",
          'Close or reload its window, or stop "millwright run", then try again.',
        );
      }
      await sleep(25);
    }
  } finally {
    seat.leave();
  }
}

export async function openLine(
  homeRoot: string,
  installation: Installation,
  env: NodeJS.ProcessEnv = process.env,
): Promise<Line> {
  const home = openHome(homeRoot);
  const database = new Database(storeFile(home), () => raiseSignal(home.signals));
  await migrateWhenSeated(database, new Seat(home, installation));
  database.refuseIfNewer();
  const executor = new RemoteExecutor(home, installation, env);
  return {
    home,
    installation,
    store: storeOver(database),
    executor,
    env,
    storedKeys: new Map(),
    now: () => Date.now(),
    close: () => {
      executor.close();
      database.close();
    },
  };
}
