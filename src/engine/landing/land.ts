// Moves trunk to a batch that has passed, so that a crash at any point lands it exactly once.
import { existsSync } from "node:fs";
import { commitMessage } from "../../core/changes/commit-message";
import { type Batch, entryAt } from "../../core/tasks/batch";
import { watchSwitches } from "../../git/checkouts";
import { landedSince } from "../../git/landed";
import { readTip } from "../../git/repository";
import { moveTrunk, refLocks } from "../../git/trunk";
import type { Line } from "../line";
import { followTrunk } from "../map/upkeep";
import { repositoryOf, type Site, whenFilesChange } from "../site";
import { type Halt, pending, waitFor } from "../step";
import { clearWay } from "./clear-way";
import { finalCommits, quote } from "./commits";
import { noteTrees, recordLanding } from "./landed";
import { isStillReady } from "./stack";

/** Asks git what became of the intent on record. A task is done only if its trailer is on trunk. */
export async function settleIntent(line: Line, projectId: number): Promise<void> {
  const project = line.store.projects.get(projectId);
  const { intent } = project;
  if (!intent) return;
  const tasks = intent.tasks.map((id) => line.store.tasks.get(id));
  const found = existsSync(project.root)
    ? await landedSince(repositoryOf(line, project), intent.trunk, intent.base, tasks)
    : [];
  line.store.transaction(() => {
    for (const { taskId, commit } of found)
      recordLanding(line, taskId, commit, `Landed on ${intent.trunk} as ${commit.slice(0, 7)}.`);
    line.store.projects.update(projectId, { intent: null, batch: null });
  });
}

export async function land(site: Site, batch: Batch): Promise<Halt> {
  const { repository, store, trunk, project } = site;
  const entries = batch.entries.map(({ taskId, change }) => {
    return { tree: change.tree, message: commitMessage(store.tasks.get(taskId)) };
  });
  const treeAfter = entryAt(batch, entries.length).change.tree;
  const tip = await finalCommits(site, [batch.base.commit], entries);
  if (tip.kind !== "ready") return tip;
  const hasSwitched = watchSwitches(repository, site.home.worktrees);
  const way = await clearWay(site, batch);
  const trunkHasMoved = async (): Promise<boolean> =>
    (await readTip(repository, trunk))?.commit !== batch.base.commit;
  if (!way || (await trunkHasMoved())) {
    store.projects.update(project.id, { batch: null });
    return pending;
  }

  // From here until the intent is settled, these tasks cannot be cancelled.
  const intended = store.transaction(() => {
    if (store.projects.get(project.id).paused) return false;
    if (!batch.entries.every((entry) => isStillReady(site, entry))) return false;
    const tasks = batch.entries.map(({ taskId }) => taskId);
    for (const id of tasks) noteTrees(site, id, { treeBefore: batch.base.tree, treeAfter });
    store.projects.update(project.id, { intent: { trunk, base: batch.base.commit, tasks } });
    return true;
  });
  if (!intended) return pending;

  const move = { branch: trunk, from: batch.base.commit, to: tip.value, ...way };
  const refused = await moveTrunk(repository, move, hasSwitched);
  const locks = refLocks(repository, trunk, way.checkout);
  const wake = whenFilesChange([...(way.checkout?.stateFiles ?? []), ...locks]);
  await settleIntent(site, project.id);
  if (!refused) await followTrunk(site, treeAfter);
  if (!refused || (await trunkHasMoved())) return pending;
  return waitFor({
    because: `${trunk} could not be moved. ${quote(refused.gitSays)}`,
    next: "Clear what git names, then retry.",
    wake,
  });
}
