import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { ForgeSettings } from "../../config/forges";
import { DamagedStore, Refusal } from "../../core/refusal";
import type { Executor } from "../../sessions/executors/executor";
import { RemoteExecutor } from "../../sessions/executors/temporal/remote-executor";
import { backUp, backupFile } from "../../store/backups";
import { Database, STORE_VERSION } from "../../store/database";
import { createStoreIfMissing } from "../../store/replace";
import { type Store, storeOver } from "../../store/store";
import { type Home, openHome } from "../../system/home";
import type { Installation } from "../../system/installation";
import { raiseSignal } from "../../system/signal";
import { EngineLock } from "./engine-lock";

export type StoreContext = { store: Store; now(): number };

/** What one process has open for a `MILLWRIGHT_HOME`: the store, the executor and the clock. */
export type HomeContext = StoreContext & {
  home: Home;
  installation: Installation;
  executor: Executor;
  /** This process's environment. Little of it reaches a session. */
  env: NodeJS.ProcessEnv;
  /** By channel. Only the editor can read its SecretStorage, so only it fills this. */
  storedKeys: Map<string, string>;
  /** The token of the editor's own sign-in to a forge, if it has one. */
  signIn?(forge: ForgeSettings): Promise<string | undefined>;
  /** Set where sessions must see nothing but their own repository's history. It gives more folders to close. */
  isolatedFrom?(): string[];
  /** Set where commands come from a program and not from a person, as "claude-code through MCP". */
  source?: string;
  close(): void;
};

/** Enough to find a project's repository and run git in it. */
export type GitContext = Pick<HomeContext, "env" | "home" | "store">;

const MIGRATION_TIMEOUT_MS = 30_000;

export function storeFile(home: Home): string {
  return join(home.state, "millwright.sqlite");
}

export function sessionFolder(
  { home, store }: Pick<HomeContext, "home" | "store">,
  id: number,
): string {
  return join(home.sessions, store.sessions.uidOf(id));
}

function migrate(database: Database, home: Home): void {
  // Another process may have done it while this one waited.
  if (database.version >= STORE_VERSION) return;
  const copy = backupFile(home.backups, "before-upgrade", `format-${database.version}`);
  backUp(storeFile(home), home.backups, copy);
  database.migrate();
}

/** An older leader sees the claim on its lock and gives way. */
async function migrateUnderLock(database: Database, home: Home, lock: EngineLock): Promise<void> {
  const deadline = performance.now() + MIGRATION_TIMEOUT_MS;
  try {
    while (database.version < STORE_VERSION) {
      if (lock.take()) return migrate(database, home);
      if (performance.now() > deadline) {
        throw new Refusal(
          "The store needs an upgrade, and an older Millwright is still running the queue.",
          'Close or reload its window, or stop "millwright run", then try again.',
        );
      }
      await sleep(25);
    }
  } finally {
    lock.leave();
  }
}

async function openDatabase(home: Home, installation: Installation): Promise<Database> {
  const file = storeFile(home);
  createStoreIfMissing(file);
  // SQLite would take it for a new store, and delete its log.
  if (statSync(file).size === 0) throw new DamagedStore(file, "it is empty");
  const database = new Database(file, () => raiseSignal(home.signals));
  try {
    if (database.version === 0) throw new DamagedStore(file, "it has no format number");
    await migrateUnderLock(database, home, new EngineLock(home, installation));
    database.refuseIfNewer();
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

export async function openHomeContext(
  homeRoot: string,
  installation: Installation,
  env: NodeJS.ProcessEnv = process.env,
): Promise<HomeContext> {
  const home = openHome(homeRoot);
  const database = await openDatabase(home, installation);
  const store = storeOver(database);
  const executor = new RemoteExecutor(home, installation, env, (id) => store.sessions.uidOf(id));
  return {
    home,
    installation,
    store,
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
