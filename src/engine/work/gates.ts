// The second half of a phase: its gates, cheapest first, up to the first that fails.
import { isLockFile } from "../../core/changes/dependency-files";
import { lineCounts } from "../../core/changes/diff";
import { type Fact, isAutoRun, isNewDependency } from "../../core/decisions/facts";
import { withProgress } from "../../core/tasks/moves";
import type { Task } from "../../core/tasks/task";
import { forOperator } from "../../core/tasks/wait";
import type { GateRecord } from "../../core/verdicts/evidence";
import { CONCLUSION_GATES, gatesOf } from "../../core/workflows/workflow";
import { gateNames, gatesNamed } from "../../gates/catalogue";
import type { Gate } from "../../gates/gate";
import type { Footprint } from "../../store/footprints";
import { decideAll, decideEscalation, decideRed } from "./decide";
import { follow } from "./flow/follow";
import type { Site } from "../state/project-context";
import { type Halt, pending, waitFor } from "../state/step";
import { moveTask } from "../state/transitions";
import { landingRulesOf } from "./landing-rules";
import { isAboveItsTier } from "./risk";
import { openTrial, type Trial } from "./submission";
import { afterFailure, type Judgement, judgementOf, recordFor, saveJudgements, sittingOf } from "./verdicts";

const isSeed = ({ progress }: Task): boolean => progress.builtBy?.isEngine === true;

const lands = ({ isChange, phase }: Trial): boolean => isChange && phase.then === "land";

function gatesFor(trial: Trial): Gate[] {
  const { site, task, phase, isChange } = trial;
  const { criteria } = trial.input.assignment;
  if (!isChange) return gatesNamed(criteria.length > 0 ? CONCLUSION_GATES : []);
  const ofItsWay = lands(trial) && !isSeed(task) ? landingRulesOf(site).gates : [];
  return gatesNamed(
    [...gatesOf(phase, { isSeed: isSeed(task), criteria }), ...ofItsWay],
    trial.input.rules,
  );
}

/** A change that lands says which gates it was never put to. */
function unused(trial: Trial, used: Gate[]): GateRecord[] {
  if (trial.phase.then !== "land") return [];
  const why = isSeed(trial.task) ? "No agent wrote this change." : "Its workflow does not use it.";
  const known = [...used.map(({ name }) => name), ...CONCLUSION_GATES];
  const names = gateNames.filter((name) => !known.includes(name));
  return gatesNamed(names, trial.input.rules).map(({ name }) => recordFor(trial, name, why));
}

/** The move ends the round, so the round's verdicts go to the work branch. */
function conclude(
  trial: Trial,
  records: Judgement[],
  move: (now: Task) => Task,
  event: string,
): Halt {
  const { site, task } = trial;
  const saving = (now: Task): Task => {
    if (trial.isChange || trial.input.assignment.criteria.length > 0)
      site.store.papers.markDue(task.projectId, "round", task.id);
    saveJudgements(trial, records);
    return move(now);
  };
  moveTask(site, task, saving, event);
  return pending;
}

async function footprintOf({ task, candidate, input }: Trial): Promise<Footprint> {
  const diff = await input.diff();
  const counts = diff.filter(({ path }) => !isLockFile(path)).map(lineCounts);
  return {
    taskId: task.id,
    paths: diff.map(({ path }) => path),
    linesAdded: counts.reduce((sum, { added }) => sum + added, 0),
    linesRemoved: counts.reduce((sum, { removed }) => sum + removed, 0),
    treeBefore: candidate.base.tree,
    treeAfter: candidate.tree,
  };
}

function cleared(trial: Trial, name: string): GateRecord | undefined {
  return trial.history.find(
    ({ gate, candidate }) => gate === name && candidate === sittingOf(trial),
  );
}

/** The way of landing has its say after the free gates, and after any red question of theirs. */
async function beforeReview(
  trial: Trial,
  facts: Fact[],
  fresh: Judgement[],
): Promise<Halt | undefined> {
  const save = (): void => saveJudgements(trial, fresh);
  const halt = await decideRed(trial, facts, save);
  if (halt || !lands(trial)) return halt;
  const records = landingRulesOf(trial.site).beforeReview(trial, save);
  if (records.kind !== "ready") return records;
  fresh.push(...records.value.filter(({ gate }) => !cleared(trial, gate)));
  return undefined;
}

/** `fresh` gathers the records that are not yet saved. */
async function runGates(trial: Trial, fresh: Judgement[]): Promise<Halt> {
  const { site, isChange } = trial;
  const gates = gatesFor(trial);
  const facts: Fact[] = [];
  const firstOpinion = gates.find(({ isOpinion }) => isOpinion);
  const save = (): void => saveJudgements(trial, fresh);
  for (const [at, gate] of gates.entries()) {
    // No model is paid while a red question is open, and no check can pass without its packages.
    // Set-up comes with the checks, and would run an install script that nobody has read.
    const mustAsk =
      gate.isOpinion ||
      facts.some(isNewDependency) ||
      (gate.name === "checks" && facts.some(isAutoRun));
    const halt =
      gate === firstOpinion
        ? await beforeReview(trial, facts, fresh)
        : mustAsk && (await decideRed(trial, facts, save));
    if (halt) return halt;

    const known = cleared(trial, gate.name);
    const judged = known ? undefined : await judgementOf(trial, gate);
    if (judged && judged.kind !== "ready") return judged;
    if (judged) fresh.push(judged.value);
    facts.push(...((known ?? judged?.value)?.facts ?? []));
    if (judged?.value.outcome !== "failed") continue;

    const why = `It comes after the gate "${gate.name}", which failed.`;
    fresh.push(...gates.slice(at + 1).map(({ name }) => recordFor(trial, name, why)));
    const move = await afterFailure(trial, judged.value);
    return conclude(trial, fresh, move, `Sent back. ${judged.value.summary}`);
  }
  const halt =
    (firstOpinion ? undefined : await beforeReview(trial, facts, fresh)) ??
    (await decideAll(trial, facts, save));
  if (halt) return halt;

  fresh.push(...unused(trial, gates));
  const footprint = isChange ? await footprintOf(trial) : undefined;
  const passOn = (now: Task): Task => {
    if (footprint) site.store.footprints.set(footprint);
    return follow(
      site,
      withProgress(now, { setbacks: 0, delays: 0 }),
      trial.conclusions[0]?.output.outcome,
    );
  };
  return conclude(
    trial,
    fresh,
    passOn,
    isChange ? "Passed its gates." : `Finished "${trial.task.progress.phase}".`,
  );
}

export async function judge(site: Site, task: Task): Promise<Halt> {
  const opened = await openTrial(site, task);
  if (opened.kind !== "ready") return opened;
  const trial = opened.value;
  if (trial.isChange && task.progress.report?.status === "escalate") return decideEscalation(trial);
  if (trial.isChange && isSeed(task) && trial.candidate.tree === trial.candidate.base.tree) {
    const because = `${site.trunk} is already as this task would leave it.`;
    return waitFor(forOperator({ because, next: "Cancel it." }));
  }
  if (trial.isChange && !isSeed(task) && (await isAboveItsTier(trial))) return pending;

  const fresh: Judgement[] = [];
  try {
    return await runGates(trial, fresh);
  } finally {
    saveJudgements(trial, fresh);
  }
}
