// The operator's checkout comes first: a change waits rather than touch what they have in hand.
import { join } from "node:path";
import type { Obstacle } from "../../core/refusal";
import { type Batch, type BatchEntry, entryAt } from "../../core/tasks/batch";
import { listed } from "../../core/text";
import {
  type Checkout,
  checkoutOf,
  overlap,
  pathsUnlike,
  uncommittedPaths,
} from "../../git/checkouts";
import { changedFiles } from "../../git/diffs";
import { requireFilters } from "../../git/filters";
import { fingerprint } from "../../system/fingerprint";
import { type Site, whenFilesChange } from "../site";
import { waitFor } from "../step";
import { applyHalt } from "../transitions";

/** Enough to notice when the operator deals with them, without watching a whole tree. */
const MOST_WATCHED_FILES = 50;

function hold(site: Site, entry: BatchEntry, obstacle: Obstacle, watched: string[]): void {
  const task = site.store.tasks.get(entry.taskId);
  if (task.state === "landing")
    applyHalt(site, task, waitFor({ ...obstacle, wake: whenFilesChange(watched) }));
}

/** Returns where trunk is checked out if the batch can land. Else it parks the tasks that cannot. */
export async function clearWay(
  site: Site,
  batch: Batch,
): Promise<{ checkout: Checkout | undefined } | undefined> {
  const { repository } = site;
  const checkout = await checkoutOf(repository, site.trunk, site.home.worktrees);
  if (!checkout) return { checkout };
  const { path, operation, stateFiles } = checkout;
  if (operation !== undefined) {
    const obstacle = {
      because: `A ${operation} is in progress on ${site.trunk} in ${path}.`,
      next: `Finish or abort the ${operation}. The change then lands by itself.`,
    };
    for (const entry of batch.entries) hold(site, entry, obstacle, stateFiles);
    return undefined;
  }

  const before = fingerprint(stateFiles);
  const whole = { ...entryAt(batch, batch.entries.length).change, base: batch.base };
  const move = { from: batch.base.commit, to: whole.commit };
  await requireFilters(repository.git.in(path), checkout.gitDir, move);
  const [uncommitted, files] = await Promise.all([
    uncommittedPaths(repository, checkout),
    changedFiles(repository.git, whole),
  ]);
  const inTheWay = new Set(overlap(checkout, uncommitted, files));
  if (inTheWay.size > 0) {
    // A landing that was cut short leaves files that are already as they will be.
    const unlike = await pathsUnlike(repository, checkout, whole.commit);
    for (const file of files) if (!unlike.has(file.path)) inTheWay.delete(file.path);
  }
  if (inTheWay.size === 0) return { checkout };

  for (const entry of batch.entries) {
    const own = overlap(checkout, uncommitted, await changedFiles(repository.git, entry.change));
    const paths = own.filter((file) => inTheWay.has(file));
    // If the operator has just committed, a wait that began now would miss its wake.
    if (paths.length === 0 || fingerprint(stateFiles) !== before) continue;
    const obstacle = {
      because: `It would overwrite your uncommitted work in ${listed(paths)}.`,
      next: "Commit, stash or move that work. The change then lands by itself.",
    };
    const watched = paths.slice(0, MOST_WATCHED_FILES).map((file) => join(path, file));
    hold(site, entry, obstacle, [...stateFiles, ...watched]);
  }
  return undefined;
}
