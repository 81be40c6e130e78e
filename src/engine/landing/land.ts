// Moves trunk to a batch that has passed, so that a crash at any point lands it exactly once.
import { existsSync } from "node:fs";
import { type Batch, entryAt } from "../../core/batch";
import { commitMessage } from "../../core/commit-message";
import { debtsOf } from "../../core/evidence";
import { land as markLanded } from "../../core/moves";
import { clip, oneLine } from "../../core/text";
import { watchSwitches } from "../../git/checkouts";
import { gitConfigFiles, identityObstacle, readTip } from "../../git/repository";
import { landedSince, moveTrunk, refLocks, writeCommits } from "../../git/trunk";
import { midnightMs } from "../capacity/capacity";
import { lookBackOn } from "../learning/retrospectives";
import type { Line } from "../line";
import { followTrunk } from "../map/upkeep";
import { repositoryOf, type Site, whenFilesChange } from "../site";
import { type Halt, pending, ready, type Step, waitFor } from "../step";
import { moveTask } from "../transitions";
import { clearWay } from "./clear-way";
import { isStillReady } from "./stack";

const quote = (gitSays: string): string => `git says: ${clip(oneLine(gitSays), 300)}`;

function fileDebts(line: Line, projectId: number, fromTask: number): void {
  for (const { text, detail = "" } of debtsOf(line.store.gateResults.ofTask(fromTask)))
    line.store.backlog.add({ projectId, kind: "debt", text, detail, fromTask, atMs: line.now() });
}

/** The scorecard counts the tests on these trees, and trunk may have moved since the gates. */
function noteTrees({ store }: Line, batch: Batch): void {
  const treeAfter = entryAt(batch, batch.entries.length).change.tree;
  for (const { taskId } of batch.entries) {
    const footprint = store.footprints.of(taskId);
    if (footprint) store.footprints.set({ ...footprint, treeBefore: batch.base.tree, treeAfter });
  }
}

/** Asks git what became of the intent on record. A task is done only if its trailer is on trunk. */
export async function settleIntent(line: Line, projectId: number): Promise<void> {
  const project = line.store.projects.get(projectId);
  const { intent } = project;
  if (!intent) return;
  const found = existsSync(project.root)
    ? await landedSince(repositoryOf(line, project), intent.trunk, intent.base)
    : [];
  line.store.transaction(() => {
    for (const id of intent.tasks) {
      const commit = found.find(({ taskId }) => taskId === id)?.commit;
      if (commit === undefined) continue;
      const event = `Landed on ${intent.trunk} as ${commit.slice(0, 7)}.`;
      moveTask(line, line.store.tasks.get(id), (task) => markLanded(task, commit), event);
      fileDebts(line, projectId, id);
      lookBackOn(line, line.store.tasks.get(id));
      line.store.papers.markDue(projectId, "scorecard", midnightMs(line.now()));
    }
    line.store.projects.update(projectId, { intent: null, batch: null });
  });
}

async function finalCommits(site: Site, batch: Batch): Promise<Step<string>> {
  const entries = batch.entries.map(({ taskId, change }) => {
    return { tree: change.tree, message: commitMessage(site.store.tasks.get(taskId)) };
  });
  const wake = whenFilesChange(gitConfigFiles(site.repository));
  const written = await writeCommits(
    site.repository,
    batch.base.commit,
    entries,
    site.config.land.signTimeout,
  );
  if (written.kind === "written") return ready(written.tip);

  const noIdentity = await identityObstacle(site.repository);
  if (noIdentity) return waitFor({ ...noIdentity, wake });
  if (!written.signing)
    return {
      kind: "setback",
      because: `The commit could not be written. ${quote(written.gitSays)}`,
    };
  return waitFor({
    because: `The commit could not be signed in time. ${quote(written.gitSays)}`,
    next: "Unlock your signing key, then retry.",
    wake,
  });
}

export async function land(site: Site, batch: Batch): Promise<Halt> {
  const { repository, store, trunk, project } = site;
  const tip = await finalCommits(site, batch);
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
    noteTrees(site, batch);
    store.projects.update(project.id, { intent: { trunk, base: batch.base.commit, tasks } });
    return true;
  });
  if (!intended) return pending;

  const move = { branch: trunk, from: batch.base.commit, to: tip.value, ...way };
  const refused = await moveTrunk(repository, move, hasSwitched);
  const locks = refLocks(repository, trunk, way.checkout);
  const wake = whenFilesChange([...(way.checkout?.stateFiles ?? []), ...locks]);
  await settleIntent(site, project.id);
  if (!refused) await followTrunk(site, entryAt(batch, batch.entries.length).change.tree);
  if (!refused || (await trunkHasMoved())) return pending;
  return waitFor({
    because: `${trunk} could not be moved. ${quote(refused.gitSays)}`,
    next: "Clear what git names, then retry.",
    wake,
  });
}
