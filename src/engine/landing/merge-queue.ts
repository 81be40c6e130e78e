// One project's merge queue: stack what is ready, check it together, bisect, land.
import { type Batch, entryAt, goodPrefix, nextMove, withVerdict } from "../../core/tasks/batch";
import type { Task } from "../../core/tasks/task";
import { plural } from "../../core/text";
import { failureFeedback, failureSummary } from "../../core/verdicts/checks";
import type { Line } from "../line";
import { recipeOf, runChecks, trunkFault } from "../runs/checks";
import { openSite, type Site, trunkTip } from "../site";
import { type Halt, pending, waitFor } from "../step";
import { applyHalt, haltOn, moveTask } from "../transitions";
import { settleIntent } from "./land";
import { sendBackFailed } from "./send-back";
import { isStillReady, landingTasks, stack } from "./stack";
import { wayOf } from "./ways";

function saveBatch(site: Site, batch: Batch | null): void {
  site.store.projects.update(site.project.id, { batch });
}

async function checkPrefix(site: Site, batch: Batch, length: number): Promise<Halt> {
  const verdict = await runChecks(site, null, {
    tip: entryAt(batch, length).change,
    trunk: batch.base.commit,
    purpose: batch.id,
    label: `${site.trunk} with ${plural(length, "change")}`,
  });
  if (verdict.kind !== "ready") return verdict;
  saveBatch(site, withVerdict(batch, length, verdict.value));
  return pending;
}

/** The stack passes without this change and fails with it. Alone at the bottom, it may be trunk. */
async function blame(
  site: Site,
  batch: Batch,
  { length, failure }: NonNullable<Batch["bad"]>,
): Promise<Halt> {
  const entry = entryAt(batch, length);
  const task = site.store.tasks.get(entry.taskId);
  const fault =
    length === 1 && !task.fixesTrunk ? await trunkFault(site, null, batch.base) : undefined;
  if (fault && fault.kind !== "ready") return fault;

  const because = `It passed alone, but not with what lands before it. ${failureSummary(failure)}`;
  const returnToBuilder = (now: Task): Task =>
    sendBackFailed(site, now, {
      gate: "merge-queue",
      candidate: entry.change.commit,
      because,
      feedback: `Your change passed alone, but fails with work that has landed since.\n\n${failureFeedback(failure)}`,
      from: "the merge queue",
    });
  site.store.transaction(() => {
    if (!isStillReady(site, entry)) return;
    if (fault?.value) applyHalt(site, task, waitFor(fault.value));
    else moveTask(site, task, returnToBuilder, `Sent back. ${because}`);
    saveBatch(site, goodPrefix(batch));
  });
  return pending;
}

async function takeStep(line: Line, projectId: number): Promise<Halt> {
  const site = openSite(line, projectId);
  const tip = await trunkTip(site);
  if (tip.kind !== "ready") return tip;

  const { batch } = site.project;
  const way = wayOf(site);
  const isSound =
    batch?.base.commit === tip.value.commit &&
    batch.recipe === recipeOf(site) &&
    batch.entries.length <= way.mostPerBatch &&
    batch.entries.every((entry) => isStillReady(site, entry));
  if (!isSound) {
    saveBatch(site, await stack(site, way, tip.value));
    return pending;
  }
  const move = nextMove(batch);
  if (move.kind === "check") return checkPrefix(site, batch, move.length);
  return move.kind === "blame" ? blame(site, batch, move.bad) : way.land(site, batch);
}

export async function advanceMergeQueue(line: Line, projectId: number): Promise<void> {
  const project = line.store.projects.get(projectId);
  if (project.intent) return settleIntent(line, projectId);
  const tasks = landingTasks(line, projectId);
  const halt = await takeStep(line, projectId).catch((error: unknown) =>
    haltOn(line, projectId, error),
  );
  // With an intent on record, only git can say which tasks are still to land.
  if (halt.kind === "pending" || line.store.projects.get(projectId).intent) return;
  line.store.transaction(() => {
    for (const task of tasks) applyHalt(line, task, halt);
    line.store.projects.update(projectId, { batch: null });
  });
}
