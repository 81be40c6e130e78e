// Finishes or undoes a move of trunk that stopped half-way.
import { existsSync, renameSync } from "node:fs";
import { type EntryChange, entryChanges } from "../entry-changes";
import { copyIndex, indexOf, onIndex } from "./index-file";
import type { CheckoutPaths, Journal, Plan } from "./journal";
import {
  dropLeftRefLocks,
  indexLock,
  lockIndex,
  waitForLock,
  TrunkIsStuck,
  unlockIndex,
} from "./locks";
import { hashOf, swapOut } from "./swap";
import { swapRef } from "./swap-ref";

/** Moves the ref, if that is all that is left and the operator has not used git since. */
async function finish(journal: Journal, plan: Plan, checkout: CheckoutPaths): Promise<void> {
  if (!journal.isSwapped || !existsSync(journal.newIndex)) return;
  const git = journal.repository.git.in(checkout.path);
  const head = await git.attempt(["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"]);
  if (head.stdout !== `${plan.from}\nrefs/heads/${plan.branch}\n`) return;
  if ((await hashOf(indexOf(checkout))) !== plan.indexHash) return;
  unlockIndex(journal, checkout.gitDir);
  // If it is refused, the move is undone.
  await swapRef(journal, plan).catch(() => undefined);
}

/** Gives the index these entries, which HEAD already has. */
async function catchUpIndex(
  journal: Journal,
  plan: Plan,
  checkout: CheckoutPaths,
  entries: EntryChange[],
): Promise<void> {
  if (!lockIndex(journal, checkout.gitDir)) await waitForLock([indexLock(checkout.gitDir)]);
  if (!lockIndex(journal, checkout.gitDir)) throw new TrunkIsStuck("The index is locked.");
  const isAsPrepared = (await hashOf(indexOf(checkout))) === plan.indexHash;
  if (isAsPrepared && entries.length === plan.files.length)
    return renameSync(journal.newIndex, indexOf(checkout));
  const input = entries.map(({ newMode, newId, path }) => `${newMode} ${newId}\t${path}\0`);
  copyIndex(checkout.gitDir, journal.spareIndex);
  await journal.repository.git.in(checkout.path).run(["update-index", "-z", "--index-info"], {
    ...onIndex(journal.spareIndex),
    input: input.join(""),
  });
  renameSync(journal.spareIndex, indexOf(checkout));
}

/** Path by path: where HEAD has the change the index gets it too, and elsewhere the file is put back. */
async function followHead(journal: Journal, plan: Plan, checkout: CheckoutPaths): Promise<void> {
  const git = journal.repository.git.in(checkout.path);
  const unlikeTo = async (other?: string): Promise<Map<string, EntryChange>> =>
    new Map((await entryChanges(git, plan.to, other)).map((one) => [one.path, one]));
  const [head, index] = [await unlikeTo("HEAD"), await unlikeTo()];
  // What the operator has staged since is theirs.
  const undone = [...head.values()].filter(({ path }) => index.has(path));
  journal.isSwapped = false;
  await swapOut(
    journal,
    checkout.path,
    plan.files,
    new Map(undone.map((one) => [one.path, one.newMode])),
  );
  const stale = plan.files.filter(({ path, oldMode, oldId }) => {
    const entry = index.get(path);
    return !head.has(path) && entry?.newId === oldId && entry.newMode === oldMode;
  });
  if (stale.length > 0) await catchUpIndex(journal, plan, checkout, stale);
}

/**
 * Repairs the checkout after a move that failed or was killed, whatever the operator has done since. With
 * `mayFinish`, a move that lacks only its last step is finished, not undone.
 */
export async function settleMove(journal: Journal, mayFinish = false): Promise<void> {
  if (!existsSync(journal.folder)) return;
  const plan = journal.read();
  if (plan) await dropLeftRefLocks(journal.repository, plan);
  const checkout = plan?.checkout;
  if (plan && checkout && existsSync(checkout.path) && existsSync(checkout.gitDir)) {
    if (mayFinish) await finish(journal, plan, checkout);
    try {
      // Once the index has been swapped, any later change is the operator's.
      if (existsSync(journal.newIndex)) await followHead(journal, plan, checkout);
    } finally {
      unlockIndex(journal, checkout.gitDir);
    }
  }
  await journal.close();
}
