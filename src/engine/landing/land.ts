// Moves trunk to a batch that has passed, so that a crash at any point lands it exactly once.
import { existsSync } from "node:fs";
import { messageOf, Refusal } from "../../core/refusal";
import { type Batch, entryAt } from "../../core/tasks/batch";
import { commitMessage } from "../../core/tasks/commit-message";
import type { Task } from "../../core/tasks/task";
import { withRetry } from "../../core/tasks/wait";
import { clip, oneLine } from "../../core/text";
import { type Checkout, watchSwitches } from "../../git/checkouts";
import { authorOf } from "../../git/history";
import { landedSince } from "../../git/landed";
import { Journal } from "../../git/move/journal";
import { refLocks, TrunkIsStuck } from "../../git/move/locks";
import { moveTrunk } from "../../git/move/move-trunk";
import { settleMove } from "../../git/move/settle";
import { gitConfigFiles, identityObstacle, knownTip } from "../../git/repository";
import { type CommitEntry, writeCommits } from "../../git/write-commits";
import { saysDiskIsFull } from "../../system/disk";
import { followTrunk } from "../map/refresh";
import type { HomeContext } from "../state/context";
import { fullDiskWait } from "../state/full-disk";
import { type ProjectContext, repositoryOf, whenFilesChange } from "../state/project-context";
import { type Halt, pending, ready, type Step, waitFor } from "../state/step";
import { isolate } from "./isolate";
import { noteTrees, recordLanding } from "./landed";
import { clearCheckout } from "./operator-checkout";
import { isStillReady } from "./stack";

const quote = (gitSays: string): string => `git says: ${clip(oneLine(gitSays), 300)}`;

/** The message that lands, signed off by the operator where the project asks for that. */
export async function finalMessage(
  { repository, store }: Pick<ProjectContext, "repository" | "store">,
  task: Task,
  writer?: string,
): Promise<string> {
  const author = task.build.message?.isSignedOff ? await authorOf(repository.git) : undefined;
  return commitMessage(task, { author, writer, proof: store.gateResults.proofOf(task.id) });
}

/** The commit that lands a task. One of a submitted branch is by that branch's main author. */
async function finalEntry(
  context: Pick<ProjectContext, "repository" | "store">,
  task: Task,
  tree: string,
): Promise<CommitEntry> {
  const author = task.origin.submitted?.authors[0];
  return { tree, author, message: await finalMessage(context, task, author) };
}

/** Writes the commits that land, under the operator's name and signature. Returns the last. */
export async function finalCommits(
  { repository, config }: Pick<ProjectContext, "config" | "repository">,
  parents: string[],
  entries: CommitEntry[],
): Promise<Step<string>> {
  const wake = whenFilesChange(gitConfigFiles(repository));
  const written = await writeCommits(repository, parents, entries, config.land.signTimeout);
  if (written.kind === "written") return ready(written.tip);

  const noIdentity = await identityObstacle(repository);
  if (noIdentity) return waitFor({ ...noIdentity, wake });
  if (!written.signing || saysDiskIsFull(written.gitSays))
    return {
      kind: "failure",
      because: `The commit could not be written. ${quote(written.gitSays)}`,
    };
  return waitFor({
    because: `The commit could not be signed in time. ${quote(written.gitSays)}`,
    next: "Unlock your signing key, then retry.",
    wake,
  });
}

/** Asks git what became of the intent on record. A task is done only if its trailer is on trunk. */
export async function settleIntent(context: HomeContext, projectId: number): Promise<void> {
  const project = context.store.projects.get(projectId);
  const { intent } = project;
  if (!intent) return;
  // If this fails, the next landing tries again, and its task waits with the reason.
  await settleMove(new Journal(repositoryOf(context, project), context.home.root), true).catch(
    () => {},
  );
  const tasks = intent.tasks.map((id) => context.store.tasks.get(id));
  const found = existsSync(project.root)
    ? await landedSince(repositoryOf(context, project), intent.trunk, intent.base, tasks)
    : [];
  context.store.transaction(() => {
    for (const { taskId, commit } of found)
      recordLanding(context, taskId, commit, `Landed on ${intent.trunk} as ${commit.slice(0, 7)}.`);
    context.store.projects.update(projectId, { intent: null, batch: null });
  });
}

/** A failure to move trunk may be temporary, so it is retried and fails no task. */
function haltOnMove(
  context: Pick<ProjectContext, "repository" | "trunk">,
  checkout: Checkout | undefined,
  error: unknown,
): Halt {
  const { repository, trunk } = context;
  const said = messageOf(error);
  const because = `${trunk} could not be moved. ${clip(oneLine(said), 500)}`;
  if (saysDiskIsFull(said)) return waitFor(withRetry(fullDiskWait(because)));
  const wake = whenFilesChange([
    ...(checkout?.stateFiles ?? []),
    ...refLocks(repository, { branch: trunk, checkout }),
    ...gitConfigFiles(repository),
  ]);
  if (error instanceof Refusal)
    return waitFor(withRetry({ because: error.because, next: error.next, wake }));
  return waitFor(
    withRetry({ because, next: "Clear what it names. It then lands by itself.", wake }),
  );
}

export async function land(context: ProjectContext, batch: Batch): Promise<Halt> {
  const { repository, store, trunk, project } = context;
  const entries: { tree: string; message: string }[] = [];
  for (const { taskId, change } of batch.entries)
    entries.push(await finalEntry(context, store.tasks.get(taskId), change.tree));
  const treeAfter = entryAt(batch, entries.length).change.tree;
  const tip = await finalCommits(context, [batch.base.commit], entries);
  // A wait is for the operator's name or key, which every task needs.
  if (tip.kind !== "ready") return tip.kind === "wait" ? tip : isolate(context, batch.entries, tip);
  const hasSwitched = watchSwitches(repository, context.home.worktrees);
  const clearance = await clearCheckout(context, batch);
  const trunkHasMoved = async (): Promise<boolean> =>
    (await knownTip(repository, trunk))?.commit !== batch.base.commit;
  if (!clearance || (await trunkHasMoved())) {
    store.projects.update(project.id, { batch: null });
    return pending;
  }

  // From here until the intent is settled, these tasks cannot be cancelled.
  const intended = store.transaction(() => {
    if (store.projects.get(project.id).paused) return false;
    if (!batch.entries.every((entry) => isStillReady(context, entry))) return false;
    const tasks = batch.entries.map(({ taskId }) => taskId);
    for (const id of tasks) noteTrees(store, id, { treeBefore: batch.base.tree, treeAfter });
    store.projects.update(project.id, { intent: { trunk, base: batch.base.commit, tasks } });
    return true;
  });
  if (!intended) return pending;

  const { checkout, changes, areUntouched } = clearance;
  const move = { branch: trunk, from: batch.base.commit, to: tip.value, checkout, changes };
  const journal = new Journal(repository, context.home.root);
  const outcome = await moveTrunk(journal, move, () => !hasSwitched() && areUntouched()).then(
    (hasMoved) => ({ hasMoved }),
    (error: unknown) => ({ error, halt: haltOnMove(context, checkout, error) }),
  );
  await settleIntent(context, project.id);
  if ("hasMoved" in outcome && outcome.hasMoved) await followTrunk(context, treeAfter);
  if ("hasMoved" in outcome || (await trunkHasMoved())) return pending;
  const { error, halt } = outcome;
  return error instanceof TrunkIsStuck ? halt : isolate(context, batch.entries, halt);
}
