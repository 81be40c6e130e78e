// One project's merge queue: stack what is ready, check it together, bisect, land.
import { type Batch, type BatchEntry, entryAt, goodPrefix, nextMove, withVerdict } from "../../core/tasks/batch";
import type { Task } from "../../core/tasks/task";
import type { Wait } from "../../core/tasks/wait";
import { plural } from "../../core/text";
import { type CheckFailure, failureFeedback, failureSummary, flakyNotes } from "../../core/verdicts/checks";
import { flakyFailures } from "../../core/verdicts/reruns";
import { fileDiffs } from "../../git/diffs";
import type { Line } from "../state/context";
import { checkChange, ownFlakyTest } from "../runs/blame";
import { type CheckRun, pastRuns, recipeOf, runChecks } from "../runs/checks";
import { openSite, type Site, trunkTip } from "../state/project-context";
import { type Halt, pending, waitFor } from "../state/step";
import { applyHalt, haltOn, moveTask } from "../state/transitions";
import { isolate } from "./isolate";
import { settleIntent } from "./land";
import { sendBackFailed } from "./send-back";
import { isStillReady, landingTasks, stack } from "./stack";
import { wayOf } from "./methods";

const GATE = "merge-queue";

type Cause = { wait: Wait } | { failure: CheckFailure };

function saveBatch(site: Site, batch: Batch | null): void {
  site.store.projects.update(site.project.id, { batch });
}

function prefixRun(site: Site, batch: Batch, length: number): CheckRun {
  return {
    tip: entryAt(batch, length).change,
    trunk: batch.base.commit,
    purpose: batch.id,
    label: `${site.trunk} with ${plural(length, "change")}`,
  };
}

/** `rest` is what is left of the batch. */
function takeOut(site: Site, entry: BatchEntry, cause: Cause, rest: Batch | null): Halt {
  const task = site.store.tasks.get(entry.taskId);
  site.store.transaction(() => {
    if (!isStillReady(site, entry)) return;
    saveBatch(site, rest);
    if ("wait" in cause) return applyHalt(site, task, waitFor(cause.wait));
    const { failure } = cause;
    const because = `It passed alone, but not with what lands before it. ${failureSummary(failure)}`;
    const returnToBuilder = (now: Task): Task =>
      sendBackFailed(site, now, {
        gate: GATE,
        candidate: entry.change.commit,
        because,
        feedback: `Your change passed alone, but fails with work that has landed since.\n\n${failureFeedback(failure)}`,
        from: "the merge queue",
      });
    moveTask(site, task, returnToBuilder, `Sent back. ${because}`);
  });
  return pending;
}

function noteFlaky(site: Site, { taskId, change }: BatchEntry, flaky: CheckFailure): void {
  site.store.gateResults.record(taskId, {
    gate: GATE,
    outcome: "passed",
    summary: "the checks, with what lands before it",
    round: site.store.tasks.get(taskId).progress.rounds,
    candidate: change.commit,
    memoryKey: null,
    notes: flakyNotes(flaky),
    facts: [],
  });
}

/** The first `length` changes have passed together, perhaps only after a failure. */
async function accept(site: Site, batch: Batch, length: number): Promise<Halt> {
  const flakes = flakyFailures(pastRuns(site, entryAt(batch, length).change));
  const entries = batch.entries.slice(0, length);
  for (const entry of entries) {
    const failure = await ownFlakyTest(site, flakes, () =>
      fileDiffs(site.repository, entry.change),
    );
    if (failure) return takeOut(site, entry, { failure }, null);
  }
  const [flaky] = flakes;
  site.store.transaction(() => {
    if (flaky) for (const entry of entries) noteFlaky(site, entry, flaky);
    saveBatch(site, withVerdict(batch, length, { failure: null }));
  });
  return pending;
}

async function checkPrefix(site: Site, batch: Batch, length: number): Promise<Halt> {
  const verdict = await runChecks(site, null, prefixRun(site, batch, length));
  if (verdict.kind !== "ready") return verdict;
  if (verdict.value.failure === null) return accept(site, batch, length);
  saveBatch(site, withVerdict(batch, length, verdict.value));
  return pending;
}

/** The stack passed without this change and failed with it. That may yet be no fault of the change's. */
async function blame(site: Site, batch: Batch, length: number): Promise<Halt> {
  const entry = entryAt(batch, length);
  const upToIt = batch.entries.slice(0, length);
  const fix = upToIt.findLast(({ taskId }) => site.store.tasks.get(taskId).fixesTrunk);
  const blamed = await checkChange(site, null, {
    ...prefixRun(site, batch, length),
    // Above a fix, the trunk underneath is known to fail.
    withoutIt: fix ? null : batch.base,
    diff: () => fileDiffs(site.repository, entry.change),
  });
  if (blamed.kind !== "ready") return blamed;
  const { value } = blamed;
  if ("wait" in value) return takeOut(site, entry, value, goodPrefix(batch));
  if (value.failure) return takeOut(site, entry, { failure: value.failure }, goodPrefix(batch));
  return accept(site, { ...batch, bad: null }, length);
}

async function takeStep(line: Line, projectId: number, target: string | null): Promise<Halt> {
  const site = openSite(line, projectId, target);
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
  if (move.kind === "land") return way.land(site, batch);
  const halt = await (
    move.kind === "check"
      ? checkPrefix(site, batch, move.length)
      : blame(site, batch, move.bad.length)
  ).catch((error: unknown) => haltOn(line, projectId, error));
  const mayBeOneTasks = halt.kind === "setback" || (halt.kind === "wait" && halt.wait.retries);
  return mayBeOneTasks ? isolate(site, batch.entries, halt) : halt;
}

export async function advanceMergeQueue(line: Line, projectId: number): Promise<void> {
  const project = line.store.projects.get(projectId);
  if (project.intent) return settleIntent(line, projectId);
  // A batch is for one branch, and is seen to its end before another branch has its turn.
  const landing = landingTasks(line, projectId);
  const first = landing.find(({ id }) => id === project.batch?.entries[0]?.taskId) ?? landing[0];
  const target = first?.target ?? null;
  const tasks = landing.filter((task) => task.target === target);
  const halt = await takeStep(line, projectId, target).catch((error: unknown) =>
    haltOn(line, projectId, error),
  );
  // With an intent on record, only git can say which tasks are still to land.
  if (halt.kind === "pending" || line.store.projects.get(projectId).intent) return;
  line.store.transaction(() => {
    for (const task of tasks) applyHalt(line, task, halt);
    line.store.projects.update(projectId, { batch: null });
  });
}
