// The second half of a phase: its gates, cheapest first, up to the first that fails.
import { isLockFile } from "../../core/changes/dependency-files";
import { type Fact, isAutoRun, isNewDependency } from "../../core/decisions/facts";
import { pathMatcher } from "../../core/paths";
import { sendBackFree, update } from "../../core/tasks/moves";
import { isCheckOnly, type Task } from "../../core/tasks/task";
import { forOperator } from "../../core/tasks/wait";
import { listed } from "../../core/text";
import type { GateRecord } from "../../core/verdicts/evidence";
import { gateTitle } from "../../core/verdicts/gate-titles";
import { PASSED_BY } from "../../core/verdicts/skips";
import { CONCLUSION_GATES, gatesOf } from "../../core/workflows/workflow";
import { gateNames, gatesNamed } from "../../gates/catalogue";
import type { Gate } from "../../gates/gate";
import { linesChanged } from "../../git/diffs";
import type { Footprint } from "../../store/footprints";
import type { ProjectContext } from "../state/project-context";
import { withoutKnownSecrets } from "../state/secrets";
import { type Halt, pending, waitFor } from "../state/step";
import { moveTask } from "../state/transitions";
import { decideAll, decideEscalation, decideRed } from "./decide";
import { follow } from "./flow/follow";
import { giveFeedback } from "./prompts/assignment";
import { landingRulesOf } from "./landing-rules";
import { openSubmission, type Submission } from "./submission";
import {
  afterFailure,
  type Judgement,
  judgementKey,
  judgementOf,
  recordFor,
  saveJudgements,
} from "./verdicts";

/** Work that turns out to touch a risky path goes to the strongest builder before it is judged. */
async function isAboveItsTier({ context, task, phase, input }: Submission): Promise<boolean> {
  const { tier } = task.progress;

  const isLeftLower = tier.isOperators && tier.size !== "large";
  const isAsSubmitted = task.origin.submitted && task.build.builtAs === null;
  if (task.build.builtAs === "large" || isLeftLower || isAsSubmitted) return false;
  if (context.config.riskyPaths.length === 0) return false;
  const paths = (await input.diff()).map(({ path }) => path);
  const risky = paths.filter(pathMatcher(context.config.riskyPaths));
  if (risky.length === 0) return false;

  const because = withoutKnownSecrets(context, `It changes the risky path ${listed(risky)}.`);
  const advice =
    "A lesser model wrote it. Check all of the work so far, and put right what is wrong.";
  const raise = (now: Task): Task => {
    giveFeedback(context.store, now, "routing", `${because} ${advice}`);
    const raised = update(now, { progress: { tier: { size: "large", because } } });
    return sendBackFree(raised, phase.retry, because);
  };
  moveTask(context, task, raise, `Moved up to large. ${because}`);
  return true;
}

const isSeed = ({ build }: Task): boolean => build.builtBy?.isEngine === true;

const lands = ({ isChange, phase, task }: Submission): boolean =>
  isChange && phase.then === "land" && !isCheckOnly(task);

function gatesFor(submission: Submission): Gate[] {
  const { context, task, phase, isChange } = submission;
  const { criteria } = submission.input.assignment;
  if (!isChange) return gatesNamed(criteria.length > 0 ? CONCLUSION_GATES : []);
  const forLanding = lands(submission) && !isSeed(task) ? landingRulesOf(context).gates : [];
  const own = gatesOf(phase, { isSeed: isSeed(task), criteria });
  return gatesNamed([...own, ...forLanding], submission.input.rules);
}

function notRun(submission: Submission, gate: Gate, why: string): GateRecord {
  return recordFor(submission, gate.name, gate.idleBecause?.(submission.input) || why);
}

/** Records as skipped the gates that a landing change did not go through. */
function unused(submission: Submission, used: Gate[]): GateRecord[] {
  if (submission.phase.then !== "land") return [];
  const why = isSeed(submission.task) ? PASSED_BY.seed : PASSED_BY.workflow;
  const known = [...used.map(({ name }) => name), ...CONCLUSION_GATES];
  const names = gateNames.filter((name) => !known.includes(name));
  return gatesNamed(names, submission.input.rules).map((gate) => notRun(submission, gate, why));
}

/** The move ends the round, so the round's verdicts go to the work branch. */
function conclude(
  submission: Submission,
  records: Judgement[],
  move: (now: Task) => Task,
  event: string,
): Halt {
  const { context, task } = submission;
  const saving = (now: Task): Task => {
    if (submission.isChange || submission.input.assignment.criteria.length > 0)
      context.store.duePages.markDue(task.projectId, "round", task.id);
    saveJudgements(submission, records);
    return move(now);
  };
  moveTask(context, task, saving, event);
  return pending;
}

async function footprintOf({ context, task, candidate, input }: Submission): Promise<Footprint> {
  const diff = await input.diff();
  const lines = await linesChanged(context.repository, candidate, diff);
  const counts = lines.filter(({ path }) => !isLockFile(path));
  return {
    taskId: task.id,
    paths: diff.map(({ path }) => path),
    linesAdded: counts.reduce((sum, { added }) => sum + added, 0),
    linesRemoved: counts.reduce((sum, { removed }) => sum + removed, 0),
    treeBefore: candidate.base.tree,
    treeAfter: candidate.tree,
  };
}

function cleared(submission: Submission, name: string): GateRecord | undefined {
  return submission.history.find(
    ({ gate, candidate }) => gate === name && candidate === judgementKey(submission),
  );
}

/** Runs the landing method's own guards, after the free gates and any red question of theirs. */
async function beforeReview(
  submission: Submission,
  facts: Fact[],
  fresh: Judgement[],
): Promise<Halt | undefined> {
  const save = (): void => saveJudgements(submission, fresh);
  const halt = await decideRed(submission, facts, save);
  if (halt || !lands(submission)) return halt;
  const records = landingRulesOf(submission.context).beforeReview(submission, save);
  if (records.kind !== "ready") return records;
  fresh.push(...records.value.filter(({ gate }) => !cleared(submission, gate)));
  return undefined;
}

/** `fresh` gathers the records that are not yet saved. */
async function runGates(submission: Submission, fresh: Judgement[]): Promise<Halt> {
  const { context, isChange } = submission;
  const gates = gatesFor(submission);
  const facts: Fact[] = [];
  const firstOpinion = gates.find(({ isOpinion }) => isOpinion);
  const save = (): void => saveJudgements(submission, fresh);
  for (const [at, gate] of gates.entries()) {
    // No model is paid while a red question is open, and no check can pass without its packages.
    // Set-up comes with the checks, and would run an install script that nobody has read.
    const mustAsk =
      gate.isOpinion ||
      facts.some(isNewDependency) ||
      (gate.name === "checks" && facts.some(isAutoRun));
    const halt =
      gate === firstOpinion
        ? await beforeReview(submission, facts, fresh)
        : mustAsk && (await decideRed(submission, facts, save));
    if (halt) return halt;

    const known = cleared(submission, gate.name);
    const judged = known ? undefined : await judgementOf(submission, gate);
    if (judged && judged.kind !== "ready") return judged;
    if (judged) fresh.push(judged.value);
    const record = known ?? judged?.value;
    facts.push(...(record?.facts ?? []));
    if (record?.notes.proof) submission.input.ofProof = record.notes;
    if (judged?.value.outcome !== "failed") continue;

    const why = `It comes after the gate "${gateTitle(gate.name)}", which failed.`;
    fresh.push(...gates.slice(at + 1).map((later) => notRun(submission, later, why)));
    const move = await afterFailure(submission, judged.value);
    return conclude(submission, fresh, move, `Sent back. ${judged.value.summary}`);
  }
  const halt =
    (firstOpinion ? undefined : await beforeReview(submission, facts, fresh)) ??
    // What only goes ahead provisionally needs no ballot if it never lands.
    (await (isCheckOnly(submission.task) ? decideRed : decideAll)(submission, facts, save));
  if (halt) return halt;

  fresh.push(...unused(submission, gates));
  const footprint = isChange ? await footprintOf(submission) : undefined;
  const passOn = (now: Task): Task => {
    if (footprint) context.store.footprints.set(footprint);
    const passed = update(now, { counters: { failures: 0, delays: 0 } });
    return follow(context, passed, submission.conclusions[0]?.output.outcome);
  };
  const event = isChange ? "Passed its gates." : `Finished "${submission.task.progress.phase}".`;
  return conclude(submission, fresh, passOn, event);
}

export async function judge(context: ProjectContext, task: Task): Promise<Halt> {
  const opened = await openSubmission(context, task);
  if (opened.kind !== "ready") return opened;
  const submission = opened.value;
  const { isChange, candidate } = submission;
  if (isChange && task.build.report?.status === "escalate") return decideEscalation(submission);
  if (isChange && isSeed(task) && candidate.tree === candidate.base.tree) {
    const because = `${context.trunk} is already as this task would leave it.`;
    return waitFor(forOperator({ because, next: "Cancel it." }));
  }
  if (isChange && !isSeed(task) && (await isAboveItsTier(submission))) return pending;

  const fresh: Judgement[] = [];
  try {
    return await runGates(submission, fresh);
  } finally {
    saveJudgements(submission, fresh);
  }
}
