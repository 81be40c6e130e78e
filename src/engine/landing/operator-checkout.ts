// Makes a change wait rather than touch uncommitted work in the operator's checkout.
import { join } from "node:path";
import { hasRawBytes, shownName } from "../../core/changes/raw-names";
import { foldersOf } from "../../core/paths";
import type { Obstacle } from "../../core/refusal";
import { type Batch, type BatchEntry, entryAt } from "../../core/tasks/batch";
import { listed } from "../../core/text";
import { type Checkout, checkoutOf } from "../../git/checkouts";
import { type EntryChange, entryChanges } from "../../git/entry-changes";
import { overlapIn, pathsUnlike, stateOfFiles, uncommittedPaths } from "../../git/move/overwrites";
import { Journal } from "../../git/move/journal";
import { settleMove } from "../../git/move/settle";
import { fingerprint } from "../../system/fingerprint";
import type { HomeContext } from "../state/context";
import { type ProjectContext, whenFilesChange } from "../state/project-context";
import { waitFor } from "../state/step";
import { applyHalt } from "../state/transitions";

/** Enough to notice when the operator deals with them, without watching a whole tree. */
const MAX_WATCHED_FILES = 50;

type Clearance = {
  /** Where trunk is checked out, and what must change there. */
  checkout: Checkout | undefined;
  changes: EntryChange[];
  /** Whether those files are still as they were found. It starts no process. */
  areUntouched: () => boolean;
};

function hold(
  context: Pick<HomeContext, "home" | "now" | "store">,
  entry: BatchEntry,
  obstacle: Obstacle & { clash?: string },
  watched: string[],
): void {
  const task = context.store.tasks.get(entry.taskId);
  if (task.state === "landing")
    applyHalt(context, task, waitFor({ ...obstacle, wake: whenFilesChange(watched) }));
}

/** Undefined if the batch cannot land. It then parks the tasks that are the cause. */
export async function clearCheckout(
  context: ProjectContext,
  batch: Batch,
): Promise<Clearance | undefined> {
  const { repository } = context;
  // Files left by an earlier failed move would look like the operator's edits.
  await settleMove(new Journal(repository, context.home.root));
  const checkout = await checkoutOf(repository, context.trunk, context.home.worktrees);
  if (!checkout) return { checkout, changes: [], areUntouched: () => true };
  if ("missingFrom" in checkout) {
    const obstacle = {
      because: `Git has ${context.trunk} checked out in ${checkout.missingFrom}, but that worktree is not there.`,
      next: 'If you moved it, run "git worktree repair" in it. If you deleted it, run "git worktree prune". The change then lands by itself.',
    };
    for (const entry of batch.entries) hold(context, entry, obstacle, checkout.stateFiles);
    return undefined;
  }
  const { path, operation, stateFiles } = checkout;
  if (operation !== undefined) {
    const obstacle = {
      because: `A ${operation} is in progress on ${context.trunk} in ${path}.`,
      next: `Finish or abort the ${operation}. The change then lands by itself.`,
    };
    for (const entry of batch.entries) hold(context, entry, obstacle, stateFiles);
    return undefined;
  }

  const git = repository.git.in(path);
  const before = fingerprint(stateFiles);
  const top = entryAt(batch, batch.entries.length).change.commit;
  const all = await entryChanges(git, batch.base.commit, top);
  const filesBefore = stateOfFiles(path, all);
  const areUntouched = (): boolean => stateOfFiles(path, all) === filesBefore;
  const uncommitted = await uncommittedPaths(git, all);
  const overlap = overlapIn(path, uncommitted.paths, all);
  const clashing = all.filter((change) => overlap(change).length > 0);
  if (clashing.length === 0) return { checkout, changes: all, areUntouched };

  // What the operator has staged may be just what the change brings.
  const unlike = await pathsUnlike(git, top);
  const isThere = (change: EntryChange): boolean =>
    uncommitted.staged.has(change.path) && !unlike.has(change.path);
  const inTheWay = new Map(
    clashing.filter((change) => !isThere(change)).map((change) => [change.path, overlap(change)]),
  );
  if (inTheWay.size === 0)
    return { checkout, changes: all.filter((change) => !isThere(change)), areUntouched };

  for (const entry of batch.entries) {
    const own = await entryChanges(git, entry.change.base.commit, entry.change.commit);
    const paths = [...new Set(own.flatMap((change) => inTheWay.get(change.path) ?? []))];
    // If the operator has just committed, a wait that began now would miss its wake.
    if (paths.length === 0 || fingerprint(stateFiles) !== before) continue;
    const obstacle = {
      because: `It would overwrite your uncommitted work in ${listed(paths.map(shownName))}.`,
      next: "Commit, stash or move that work. The change then lands by itself.",
    };
    // A wait cannot store a non-UTF-8 name, so it watches the folder, which changes too.
    const watched = paths
      .slice(0, MAX_WATCHED_FILES)
      .map((name) =>
        join(path, [...foldersOf(name), name].findLast((one) => !hasRawBytes(one)) ?? ""),
      );
    hold(context, entry, { ...obstacle, clash: watched[0] }, [...stateFiles, ...watched]);
  }
  return undefined;
}
