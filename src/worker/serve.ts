// `millwright worker`: checks that this machine can do the work, then polls until it is stopped.
import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { readSettings, type Settings } from "../config/settings";
import { Refusal } from "../core/refusal";
import { Exchange } from "../git/exchange";
import { Git } from "../git/git";
import { sandboxObstacle } from "../sessions/preflight";
import { unusable } from "../sessions/executors/temporal/link";
import { digest } from "../system/fingerprint";
import { tryLock } from "../system/lock";
import { remove } from "../system/remove";
import { requireKey } from "./agent";
import { Attempts } from "./attempts";
import { poll } from "./polling";
import { sendPendingReceipts } from "./receipts";
import { loadSdk } from "./sdk";
import { type WorkerContext, type WorkerFolders, workerFolders } from "./context";

const SETTLES_EVERY_MS = 10 * 60_000;

type Options = Omit<WorkerContext, "ownQueue" | "remote" | "ownerLock"> & {
  slots?: number;
  sdk?: string;
  /** Aborts when the worker should take no more work, and exit once its sessions have ended. */
  draining: AbortSignal;
};

/** Refuses to start a broken worker, which would always be free and so take all the work. */
async function requireReady(
  { env, home }: Options,
  settings: Settings,
  remote: string,
): Promise<void> {
  for (const channel of settings.channels) requireKey(env, channel);
  const obstacle = settings.sandbox.mode === "required" && (await sandboxObstacle(env.PATH ?? ""));
  if (obstacle) throw new Refusal(obstacle.because, obstacle.next);
  await new Exchange(new Git(home.root, env), remote).require();
}

/** Deletes what an earlier process left. Its sessions stop once their owner's lock is gone. */
async function clearOut(folders: WorkerFolders): Promise<void> {
  await Promise.all([remove(folders.ownerLocks), remove(folders.worktrees)]);
  for (const folder of [folders.ownerLocks, folders.attempts])
    mkdirSync(folder, { recursive: true });
}

export async function serve(options: Options): Promise<void> {
  const { home, installation, name, sdk: sdkFolder, draining } = options;
  const settings = readSettings(home.settingsFile);
  const link = settings.executor;
  if (!link) {
    const next = `Add "executor", with Temporal's address and the remote, to ${home.settingsFile}.`;
    throw new Refusal("These settings name no task queue to work for.", next, "input");
  }
  const folders = workerFolders(home);
  const sdk = loadSdk(sdkFolder ? [sdkFolder] : [folders.sdk, installation.dist]);
  await requireReady(options, settings, link.remote);

  mkdirSync(folders.own, { recursive: true });
  const lock = tryLock(join(folders.own, "lock"));
  if (!lock) {
    const next = "Give that one more --slots, or give this one another MILLWRIGHT_HOME.";
    throw new Refusal(`A worker is already running in ${home.root}.`, next);
  }
  await clearOut(folders);
  const ownerLock = join(folders.ownerLocks, randomUUID());
  const held = tryLock(ownerLock);
  const ownQueue = `${link.taskQueue}/${name}-${digest([hostname(), home.root]).slice(0, 8)}`;
  const worker = { ...options, ownQueue, ownerLock, remote: link.remote };
  const attempts = new Attempts(worker);
  const settle = (): Promise<void> =>
    sendPendingReceipts(worker, (folder) => attempts.isUnderWay(folder), settings.retention);
  await settle();
  const timer = setInterval(() => void settle().catch(() => {}), SETTLES_EVERY_MS);
  try {
    await poll(sdk, worker, attempts, {
      link,
      slots: options.slots ?? settings.concurrency,
      draining,
    });
  } catch (error) {
    throw unusable(link, error);
  } finally {
    clearInterval(timer);
    held?.release();
    lock.release();
  }
}
