import { statfsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** With less than this, a session's files do not fit and writes to the store soon fail. */
const MIN_FREE_BYTES = 1024 * 1024;
const RETRY_EVERY_MS = 1000;

/** The error text of Node, git, SQLite and most other programs. */
const FULL =
  /\b(ENOSPC|EDQUOT)\b(?!: System limit)|No space left on device|Dis[kc] quota exceeded|dis[kc] is full|Out of diskspace|not enough space on the disk/i;

export function saysDiskIsFull(text: string): boolean {
  return FULL.test(text);
}

function freeBytes(folder: string): number {
  try {
    const { bavail, bsize, blocks } = statfsSync(folder);
    // Some network and virtual file systems report no size at all.
    return blocks === 0 ? Infinity : bavail * bsize;
  } catch {
    return Infinity;
  }
}

export function isDiskFull(folder: string): boolean {
  return freeBytes(folder) < MIN_FREE_BYTES;
}

/** Retries a write until the disk has room. For results that were paid for and exist only in memory. */
export async function retryWhileDiskIsFull(write: () => void): Promise<void> {
  for (;;) {
    try {
      return write();
    } catch (error) {
      if (!saysDiskIsFull(String(error))) throw error;
    }
    await sleep(RETRY_EVERY_MS);
  }
}
