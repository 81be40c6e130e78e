// Moves trunk, all or nothing. Where it is checked out, the files and the index move with it: a stale
// index would make the operator's next commit undo the change.
//
// Git first writes the new files and index into the journal, so a full disk, a filter or a bad name
// fails there. The files are then renamed into place, and the ref and the index are swapped last.
import { existsSync, lstatSync, renameSync } from "node:fs";
import { fingerprint } from "../../system/fingerprint";
import { onDisk } from "../disk";
import { type EntryChange, isFileMode } from "../entry-changes";
import { copyIndex, dateLike, indexOf, onIndex } from "./index-file";
import type { CheckoutPaths, Journal, Plan } from "./journal";
import { indexLock, lockIndex, waitForLock, refLocks, unlockIndex } from "./locks";
import { settleMove } from "./settle";
import { hashOf, swapIn } from "./swap";
import { swapRef } from "./swap-ref";

export type Move = Omit<Plan, "files" | "indexHash"> & { changes: EntryChange[] };

/** A filter that hangs on one file would hold up every task of the project. */
const MAX_WRITING_MS = 10 * 60_000;

async function prepare(journal: Journal, { changes, ...move }: Move): Promise<Plan> {
  const { checkout, from, to } = move;
  await journal.open(to);
  if (!checkout) return { ...move, files: [], indexHash: null };
  copyIndex(checkout.gitDir, journal.newIndex);
  const indexHash = await hashOf(journal.newIndex);
  const options = onIndex(journal.newIndex, { GIT_WORK_TREE: journal.newFiles });
  await journal.repository.git
    .in(checkout.path)
    .run(["read-tree", "-m", "-u", "--no-recurse-submodules", from, to], {
      ...options,
      sheltered: true,
      timeoutMs: MAX_WRITING_MS,
    });
  if (indexHash !== null) dateLike(journal.newIndex, indexOf(checkout));
  const files: Plan["files"] = [];
  for (const change of changes) {
    const file = onDisk(journal.newFiles, change.path);
    // This throws for a path that is too long from here, though git could write it from a nearer folder.
    const isWritten = isFileMode(change.newMode) && lstatSync(file, { throwIfNoEntry: false });
    files.push({ ...change, hash: isWritten ? await hashOf(journal.newFiles, change.path) : null });
  }
  return { ...move, files, indexHash };
}

/** A rename changes a file's times, and git's plumbing then treats it as edited. */
async function refreshIndex(journal: Journal, checkout: CheckoutPaths): Promise<void> {
  const before = fingerprint([indexOf(checkout)]);
  copyIndex(checkout.gitDir, journal.spareIndex);
  const args = ["update-index", "-q", "--ignore-submodules", "--refresh"];
  await journal.repository.git.in(checkout.path).run(args, onIndex(journal.spareIndex));
  if (!lockIndex(journal, checkout.gitDir)) return;
  if (fingerprint([indexOf(checkout)]) === before)
    renameSync(journal.spareIndex, indexOf(checkout));
}

/**
 * Returns false, having done nothing, if `isAsSeen` says that the operator has switched branch or
 * touched one of the files. If it throws, the checkout is as it was, or `settleMove` will make it so.
 */
export async function moveTrunk(
  journal: Journal,
  move: Move,
  isAsSeen: () => boolean,
): Promise<boolean> {
  const { checkout } = move;
  const indexes = checkout ? [indexOf(checkout)] : [];
  const locks = refLocks(journal.repository, move);
  let isHalfDone = false;
  try {
    const indexBefore = fingerprint(indexes);
    const plan = await prepare(journal, move);
    await waitForLock(checkout ? [indexLock(checkout.gitDir), ...locks] : locks);
    if (!isAsSeen() || fingerprint(indexes) !== indexBefore) return false;

    journal.write(plan);
    isHalfDone = true;
    if (checkout) swapIn(journal, checkout.path, plan.files);
    journal.isSwapped = true;
    if (!(await swapRef(journal, plan))) return false;
    isHalfDone = existsSync(journal.newIndex);
    // If this fails, the operator's next git command does it.
    if (checkout && !isHalfDone) await refreshIndex(journal, checkout).catch(() => undefined);
    return true;
  } finally {
    if (checkout && !isHalfDone) unlockIndex(journal, checkout.gitDir);
    await (isHalfDone ? settleMove(journal) : journal.close());
  }
}
