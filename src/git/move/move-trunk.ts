// Moves trunk, all or nothing. Where it is checked out, the files and the index move with it: a stale
// index would make the operator's next commit undo the change.
//
// Git first writes the new files and index into the journal, so a full disk, a filter or a bad name
// fails there. They are then renamed into place under the index's lock, and the ref is swapped last.
import { existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../core/refusal";
import { fingerprint } from "../../system/fingerprint";
import { type EntryChange, entryChanges, fileIn, unquote } from "../entry-changes";
import type { Git, GitOptions } from "../git";
import type { Journal, Plan } from "./journal";
import {
  dropLeftRefLocks,
  indexLock,
  lockIndex,
  outwait,
  refLocks,
  TrunkIsStuck,
  unlockIndex,
} from "./locks";
import { copyIndex, dateLike, hashOf, swapIn, swapOut } from "./swap";

type Checkout = NonNullable<Plan["checkout"]>;
export type Move = Omit<Plan, "files" | "indexHash"> & { changes: EntryChange[] };

const indexOf = ({ gitDir }: Checkout): string => join(gitDir, "index");

/** A split index would have git expire the shared part that the real one still needs. */
function onNewIndex({ newIndex }: Journal, env: Record<string, string> = {}): GitOptions {
  return { env: { ...env, GIT_INDEX_FILE: newIndex }, config: ["core.splitIndex=false"] };
}

async function prepare(journal: Journal, { changes, ...move }: Move): Promise<Plan> {
  const { checkout, from, to } = move;
  journal.open();
  if (!checkout) return { ...move, files: [], indexHash: null };
  copyIndex(checkout.gitDir, journal.oldIndex);
  copyIndex(checkout.gitDir, journal.newIndex);
  const options = onNewIndex(journal, { GIT_WORK_TREE: journal.newFiles });
  await journal.repository.git
    .in(checkout.path)
    .run(["read-tree", "-m", "-u", "--no-recurse-submodules", from, to], {
      ...options,
      sheltered: true,
    });
  if (existsSync(journal.oldIndex)) dateLike(journal.newIndex, journal.oldIndex);
  const files: Plan["files"] = [];
  for (const change of changes)
    files.push({ ...change, hash: await hashOf(fileIn(journal.newFiles, unquote(change.quoted))) });
  return { ...move, files, indexHash: await hashOf(journal.newIndex) };
}

/** Compare-and-swap. It runs in the checkout, so that HEAD's reflog has the move too. */
async function swapRef(
  { repository }: Journal,
  { branch, from, to, checkout }: Plan,
): Promise<void> {
  const git = checkout ? repository.git.in(checkout.path) : repository.git;
  const args = ["update-ref", "-m", "millwright", `refs/heads/${branch}`, to, from];
  await git.run(args, { sheltered: true }).catch((error: unknown) => {
    throw new TrunkIsStuck(messageOf(error));
  });
}

/** A rename changes a file's times, and git's plumbing then takes it for edited. */
async function refreshIndex(journal: Journal, checkout: Checkout): Promise<void> {
  const before = fingerprint([indexOf(checkout)]);
  copyIndex(checkout.gitDir, journal.newIndex);
  const args = ["update-index", "-q", "--ignore-submodules", "--refresh"];
  await journal.repository.git.in(checkout.path).run(args, onNewIndex(journal));
  if (!lockIndex(journal, checkout.gitDir)) return;
  if (fingerprint([indexOf(checkout)]) === before) renameSync(journal.newIndex, indexOf(checkout));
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
  let needsUndo = false;
  try {
    const indexBefore = fingerprint(indexes);
    const plan = await prepare(journal, move);
    await outwait(checkout ? [indexLock(checkout.gitDir), ...locks] : locks);
    journal.write(plan);
    if (checkout && !lockIndex(journal, checkout.gitDir)) return false;
    if (!isAsSeen() || fingerprint(indexes) !== indexBefore) return false;

    needsUndo = true;
    if (checkout) {
      swapIn(journal, checkout.path, plan.files);
      renameSync(journal.newIndex, indexOf(checkout));
    }
    const head = checkout ? [join(checkout.gitDir, "HEAD")] : [];
    const headBefore = fingerprint(head);
    await swapRef(journal, plan);
    // A switch that changes no file needs no lock, and the files must follow the new branch.
    needsUndo = fingerprint(head) !== headBefore;
    if (!checkout || needsUndo) return true;
    unlockIndex(journal, checkout.gitDir);
    // If this fails, the operator's next git command does it.
    await refreshIndex(journal, checkout).catch(() => undefined);
    return true;
  } finally {
    if (checkout && !needsUndo) unlockIndex(journal, checkout.gitDir);
    await (needsUndo ? settleMove(journal) : journal.close());
  }
}

/** Those of the plan's files whose entry in the index is as the move leaves it. */
async function stagedBy(git: Git, { to, files }: Plan): Promise<Plan["files"]> {
  const unlike = new Set((await entryChanges(git, to)).map(({ quoted }) => quoted));
  return files.filter(({ quoted }) => !unlike.has(quoted));
}

/** Wherever HEAD does not have the change, the checkout must not have it either. */
async function undo(journal: Journal, plan: Plan, checkout: Checkout): Promise<void> {
  const git = journal.repository.git.in(checkout.path);
  const unlikeHead = await entryChanges(git, plan.to, "HEAD");
  const modesAtHead = new Map(unlikeHead.map(({ quoted, newMode }) => [quoted, newMode]));
  const undone = plan.files.filter(({ quoted }) => modesAtHead.has(quoted));
  if (undone.length === 0) return;
  await swapOut(journal, checkout.path, plan.files, modesAtHead);

  const indexHash = await hashOf(indexOf(checkout));
  const oldHash = await hashOf(journal.oldIndex);
  if (indexHash === oldHash) return;
  const isUntouched = indexHash === plan.indexHash && undone.length === plan.files.length;
  if (isUntouched && oldHash !== null) return renameSync(journal.oldIndex, indexOf(checkout));
  const input = (await stagedBy(git, { ...plan, files: undone }))
    .map(({ oldMode, oldId, quoted }) => `${oldMode} ${oldId}\t${quoted}\n`)
    .join("");
  if (input === "") return;
  copyIndex(checkout.gitDir, journal.newIndex);
  await git.run(["update-index", "--index-info"], { ...onNewIndex(journal), input });
  renameSync(journal.newIndex, indexOf(checkout));
}

/** Moves the ref if nothing else was left to do, and the operator has taken none of it back. */
async function finish(journal: Journal, plan: Plan, checkout: Checkout): Promise<void> {
  const git = journal.repository.git.in(checkout.path);
  const head = await git.attempt(["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"]);
  if (head.stdout !== `${plan.from}\nrefs/heads/${plan.branch}\n`) return;
  if (plan.files.length === 0 || (await stagedBy(git, plan)).length < plan.files.length) return;
  // If it is refused, the move is undone.
  await swapRef(journal, plan).catch(() => undefined);
}

/**
 * Makes the checkout whole after a move that failed or was killed, whatever the operator has done
 * since. With `mayFinish`, a move that lacks only its last step is finished, not undone.
 */
export async function settleMove(journal: Journal, mayFinish = false): Promise<void> {
  if (!existsSync(journal.folder)) return;
  const plan = journal.read();
  if (plan) await dropLeftRefLocks(journal.repository, plan);
  const checkout = plan?.checkout;
  if (plan && checkout && existsSync(checkout.path) && existsSync(checkout.gitDir)) {
    // A git that was killed at work on the journal's index leaves this.
    rmSync(`${journal.newIndex}.lock`, { force: true });
    if (!lockIndex(journal, checkout.gitDir)) await outwait([indexLock(checkout.gitDir)]);
    if (!lockIndex(journal, checkout.gitDir)) throw new TrunkIsStuck("The index is locked.");
    try {
      if (mayFinish) await finish(journal, plan, checkout);
      await undo(journal, plan, checkout);
    } finally {
      unlockIndex(journal, checkout.gitDir);
    }
  }
  await journal.close();
}
