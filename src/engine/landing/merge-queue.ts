// One project's merge queue: stack what is ready, check it together, bisect, land.
import {
  type Batch,
  type BatchEntry,
  entryAt,
  goodPrefix,
  nextMove,
  withVerdict,
} from "../../core/tasks/batch";
import type { Task } from "../../core/tasks/task";
import type { Wait } from "../../core/tasks/wait";
import { plural } from "../../core/text";
import {
  type CheckFailure,
  failureFeedback,
  failureSummary,
  flakyNotes,
} from "../../core/verdicts/checks";
import { flakyFailures } from "../../core/verdicts/reruns";
import { fileDiffs } from "../../git/diffs";
import type { Store } from "../../store/store";
import { checkChange, ownFlakyTest } from "../runs/blame";
import { type CheckRun, checkSetupDigest, pastRuns, runChecks } from "../runs/checks";
import type { HomeContext } from "../state/context";
import { openProject, type ProjectContext, trunkTip } from "../state/project-context";
import { type Halt, pending, waitFor } from "../state/step";
import { applyHalt, haltOn, moveTask } from "../state/transitions";
import { isolate } from "./isolate";
import { settleIntent } from "./land";
import { landingMethodOf } from "./methods";
import { sendBackFailed } from "./send-back";
import { isStillReady, landingTasks, stack } from "./stack";

const GATE = "merge-queue";

type Cause = { wait: Wait } | { failure: CheckFailure };

function saveBatch(context: Pick<ProjectContext, "project" | "store">, batch: Batch | null): void {
  context.store.projects.update(context.project.id, { batch });
}

function prefixRun(context: Pick<ProjectContext, "trunk">, batch: Batch, length: number): CheckRun {
  return {
    tip: entryAt(batch, length).change,
    trunk: batch.base.commit,
    purpose: batch.id,
    label: `${context.trunk} with ${plural(length, "change")}`,
  };
}

/** `rest` is what is left of the batch. */
function takeOut(
  context: ProjectContext,
  entry: BatchEntry,
  cause: Cause,
  rest: Batch | null,
): Halt {
  const task = context.store.tasks.get(entry.taskId);
  context.store.transaction(() => {
    if (!isStillReady(context, entry)) return;
    saveBatch(context, rest);
    if ("wait" in cause) return applyHalt(context, task, waitFor(cause.wait));
    const { failure } = cause;
    const because = `It passed alone, but not with what lands before it. ${failureSummary(failure)}`;
    const back = (now: Task): Task =>
      sendBackFailed(context, now, {
        gate: GATE,
        candidate: entry.change.commit,
        because,
        feedback: `Your change passed alone, but fails with work that has landed since.\n\n${failureFeedback(failure)}`,
        from: "the merge queue",
      });
    moveTask(context, task, back, `Sent back. ${because}`);
  });
  return pending;
}

function noteFlaky(store: Store, { taskId, change }: BatchEntry, flaky: CheckFailure): void {
  store.gateResults.record(taskId, {
    gate: GATE,
    outcome: "passed",
    summary: "the checks, with what lands before it",
    round: store.tasks.get(taskId).progress.rounds,
    candidate: change.commit,
    memoryKey: null,
    notes: flakyNotes(flaky),
    facts: [],
  });
}

/** The first `length` changes have passed together, perhaps only after a failure. */
async function accept(context: ProjectContext, batch: Batch, length: number): Promise<Halt> {
  const flakes = flakyFailures(pastRuns(context, entryAt(batch, length).change));
  const entries = batch.entries.slice(0, length);
  for (const entry of entries) {
    const failure = await ownFlakyTest(context, flakes, () =>
      fileDiffs(context.repository, entry.change),
    );
    if (failure) return takeOut(context, entry, { failure }, null);
  }
  const [flaky] = flakes;
  context.store.transaction(() => {
    if (flaky) for (const entry of entries) noteFlaky(context.store, entry, flaky);
    saveBatch(context, withVerdict(batch, length, { failure: null }));
  });
  return pending;
}

async function checkPrefix(context: ProjectContext, batch: Batch, length: number): Promise<Halt> {
  const verdict = await runChecks(context, null, prefixRun(context, batch, length));
  if (verdict.kind !== "ready") return verdict;
  if (verdict.value.failure === null) return accept(context, batch, length);
  saveBatch(context, withVerdict(batch, length, verdict.value));
  return pending;
}

/** The stack passed without this change and failed with it. That may yet be no fault of the change's. */
async function blame(context: ProjectContext, batch: Batch, length: number): Promise<Halt> {
  const entry = entryAt(batch, length);
  const upToIt = batch.entries.slice(0, length);
  const fix = upToIt.findLast(({ taskId }) => context.store.tasks.get(taskId).fixesTrunk);
  const blamed = await checkChange(context, null, {
    ...prefixRun(context, batch, length),
    // Above a fix, the trunk underneath is known to fail.
    withoutIt: fix ? null : batch.base,
    diff: () => fileDiffs(context.repository, entry.change),
  });
  if (blamed.kind !== "ready") return blamed;
  const { value } = blamed;
  if ("wait" in value) return takeOut(context, entry, value, goodPrefix(batch));
  if (value.failure) return takeOut(context, entry, { failure: value.failure }, goodPrefix(batch));
  return accept(context, { ...batch, bad: null }, length);
}

async function takeStep(
  homeContext: HomeContext,
  projectId: number,
  target: string | null,
): Promise<Halt> {
  const context = openProject(homeContext, projectId, target);
  const tip = await trunkTip(context);
  if (tip.kind !== "ready") return tip;

  const { batch } = context.project;
  const method = landingMethodOf(context);
  const isSound =
    batch?.base.commit === tip.value.commit &&
    batch.setupDigest === checkSetupDigest(context) &&
    batch.entries.length <= method.maxPerBatch &&
    batch.entries.every((entry) => isStillReady(context, entry));
  if (!isSound) {
    saveBatch(context, await stack(context, method, tip.value));
    return pending;
  }
  const move = nextMove(batch);
  if (move.kind === "land") return method.land(context, batch);
  const halt = await (
    move.kind === "check"
      ? checkPrefix(context, batch, move.length)
      : blame(context, batch, move.bad.length)
  ).catch((error: unknown) => haltOn(homeContext, projectId, error));
  const mayBeOneTasks = halt.kind === "failure" || (halt.kind === "wait" && halt.wait.retries);
  return mayBeOneTasks ? isolate(context, batch.entries, halt) : halt;
}

export async function advanceMergeQueue(context: HomeContext, projectId: number): Promise<void> {
  const project = context.store.projects.get(projectId);
  if (project.intent) return settleIntent(context, projectId);
  // A batch is for one branch, and is seen to its end before another branch has its turn.
  const landing = landingTasks(context.store, projectId);
  const first = landing.find(({ id }) => id === project.batch?.entries[0]?.taskId) ?? landing[0];
  const target = first?.target ?? null;
  const tasks = landing.filter((task) => task.target === target);
  const halt = await takeStep(context, projectId, target).catch((error: unknown) =>
    haltOn(context, projectId, error),
  );
  // With an intent on record, only git can say which tasks are still to land.
  if (halt.kind === "pending" || context.store.projects.get(projectId).intent) return;
  context.store.transaction(() => {
    for (const task of tasks) applyHalt(context, task, halt);
    context.store.projects.update(projectId, { batch: null });
  });
}
