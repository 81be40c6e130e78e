// Git's lock files. None is removed unless a move of ours is known to have left it.
import {
  closeSync,
  existsSync,
  openSync,
  readFileSync,
  rmSync,
  statSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fingerprint } from "../../system/fingerprint";
import { branchFiles, type Repository } from "../repository";
import type { Journal, Plan } from "./journal";

const MAX_LOCK_TRIES = 5;
const LOCK_PAUSE_MS = 150;
/** The git that moves the ref starts within this time of the plan being written. */
const MAX_START_MS = 5000;
/** Git waits no longer than this for the lock of the packed refs. */
const MAX_PACKED_WAIT_MS = 1000;

const PACKED_REFS = "packed-refs";

/** Trunk cannot move, through no fault of any one change. */
export class TrunkIsStuck extends Error {}

export const indexLock = (gitDir: string): string => join(gitDir, "index.lock");

/** Git moves a branch whatever holds the lock of the packed refs. */
export function refLocks(
  repository: Repository,
  { branch, checkout }: Pick<Plan, "branch" | "checkout">,
): string[] {
  const head = checkout ? [join(checkout.gitDir, "HEAD")] : [];
  const packed = join(repository.gitDir, PACKED_REFS);
  const own = branchFiles(repository, branch).filter((file) => file !== packed);
  return [...own, ...head].map((file) => `${file}.lock`);
}

/** Waits for locks to clear: an editor that refreshes its view of the repository holds one for a moment. */
export async function waitForLock(locks: string[]): Promise<void> {
  for (let tries = 1; ; tries++) {
    const lock = locks.find((file) => existsSync(file));
    if (lock === undefined) return;
    if (tries === MAX_LOCK_TRIES) throw new TrunkIsStuck(`${lock} exists.`);
    await sleep(LOCK_PAUSE_MS);
  }
}

function textOf(lock: string): string | undefined {
  try {
    return readFileSync(lock, "latin1");
  } catch {
    return undefined;
  }
}

/** False if another git has it. */
export function lockIndex({ lockText }: Journal, gitDir: string): boolean {
  const lock = indexLock(gitDir);
  if (existsSync(lock)) return textOf(lock) === lockText;
  const descriptor = openSync(lock, "wx");
  try {
    writeSync(descriptor, lockText);
    return true;
  } catch (error) {
    rmSync(lock);
    throw error;
  } finally {
    closeSync(descriptor);
  }
}

export function unlockIndex({ lockText }: Journal, gitDir: string): void {
  if (textOf(indexLock(gitDir)) === lockText) rmSync(indexLock(gitDir));
}

/** A running git releases such a lock in a moment. */
async function dropUnlessReleased(locks: string[]): Promise<void> {
  if (locks.length === 0) return;
  const seen = locks.map((lock) => fingerprint([lock]));
  await sleep(MAX_LOCK_TRIES * LOCK_PAUSE_MS);
  for (const [at, lock] of locks.entries())
    if (fingerprint([lock]) === seen[at]) rmSync(lock, { force: true });
}

const madeAtMs = (lock: string): number => statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function wasMadeJustAfter(lock: string, startMs: number, withinMs = MAX_START_MS): boolean {
  const afterMs = madeAtMs(lock) - startMs;
  return afterMs >= 0 && afterMs < withinMs;
}

/** A killed git leaves the ref's lock holding the new commit, or empty, and HEAD's empty. */
export function dropLeftRefLocks(
  repository: Repository,
  plan: Plan & { writtenAtMs: number },
): Promise<void> {
  const isLeft = (lock: string): boolean => {
    const text = textOf(lock);
    return text === "" ? wasMadeJustAfter(lock, plan.writtenAtMs) : text?.trim() === plan.to;
  };
  return dropUnlessReleased(refLocks(repository, plan).filter(isLeft));
}

/**
 * For a ref that only this home writes. To delete it, git takes its lock, then that of the packed
 * refs, and may write their new file, which blocks another git just as a lock does. False if the
 * ref is not locked.
 */
export async function dropLocksOfOwnRef({ gitDir }: Repository, ref: string): Promise<boolean> {
  const [own, packed] = [join(gitDir, `${ref}.lock`), join(gitDir, PACKED_REFS)];
  const text = textOf(own);
  if (text === undefined) return false;
  const wasDeleting =
    text === "" && wasMadeJustAfter(`${packed}.lock`, madeAtMs(own), MAX_PACKED_WAIT_MS);
  await dropUnlessReleased(wasDeleting ? [`${packed}.new`, `${packed}.lock`, own] : [own]);
  return true;
}
