// Which editor windows and background engines have this home open. Each holds a lock, which the OS
// drops when it dies.
import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "../../system/home";
import { type Lock, tryLock } from "../../system/lock";
import { randomId } from "../../system/random-id";

/** A `handover` is an engine in the background that has the keys of a window that closed. */
type Kind = "window" | "handover" | "background";

/** Another process may hold a lock for an instant, to see whether it is free. */
const PATIENCE_MS = 30;
const STALE_AFTER_MS = 60_000;

function folderOf(home: Home): string {
  const folder = join(home.state, "present");
  mkdirSync(folder, { recursive: true });
  return folder;
}

export function announce(home: Home, kind: Kind): Lock {
  const file = join(folderOf(home), `${kind}-${process.pid}-${randomId()}`);
  const lock = tryLock(file, 100 * PATIENCE_MS);
  return {
    release() {
      lock?.release();
      rmSync(file, { force: true });
    },
  };
}

/** Their process ids. */
export function present(home: Home, kind: Kind): number[] {
  const folder = folderOf(home);
  const names = readdirSync(folder).filter((name) => name.startsWith(`${kind}-`));
  return names.flatMap((name) => {
    const file = join(folder, name);
    const lock = tryLock(file, PATIENCE_MS);
    if (!lock) return Number(name.split("-")[1]);
    lock.release();
    // A new one may be about to be locked.
    const madeAtMs = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - madeAtMs > STALE_AFTER_MS) rmSync(file, { force: true });
    return [];
  });
}
