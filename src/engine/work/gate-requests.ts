// Calls one gate, and runs what it asks for, until it reaches a verdict.
import { withProgress } from "../../core/tasks/moves";
import type { Finding } from "../../core/workflows/findings";
import type { AgentsRequest, CommandsRequest, Gate, GateInput, RunRequest, RunResult, Verdict } from "../../gates/gate";
import { digest } from "../../system/fingerprint";
import { checkChange, checkWithCommands } from "../runs/blame";
import { type CheckRun, recipeOf } from "../runs/checks";
import { runClean } from "../runs/clean-run";
import { runDrive } from "../runs/drive";
import { fanOut } from "../runs/fan-out";
import { roleNamed, trunkTip } from "../state/project-context";
import { pending, ready, type Step, waitFor } from "../state/step";
import { moveTask } from "../state/transitions";
import { patchKey, type Trial } from "./submission";

/** More than any gate needs. It bounds a gate that never stops asking. */
const MOST_RUNS_PER_GATE = 100;

function onCandidate({ task, candidate }: Trial): CheckRun {
  const purpose = `task ${task.id} attempt ${task.progress.attempt}`;
  return { tip: candidate, trunk: candidate.base.commit, purpose, label: "the change" };
}

/** A failure counts against the task only if trunk passes without it. */
async function checkCandidate(trial: Trial): Promise<Step<RunResult>> {
  const { site, task, candidate } = trial;
  const blame = await checkChange(site, task, {
    ...onCandidate(trial),
    withoutIt: task.fixesTrunk ? null : candidate.base,
    diff: trial.input.diff,
  });
  if (blame.kind !== "ready") return blame;
  const wasUnconfined = site.settings.sandbox.mode === "off";
  if (!("wait" in blame.value)) return ready({ kind: "commands", ...blame.value, wasUnconfined });

  const tip = await trunkTip(site);
  const hasMoved = tip.kind === "ready" && tip.value.commit !== candidate.base.commit;
  if (!hasMoved) return waitFor(blame.value.wait);
  moveTask(site, task, (now) => withProgress(now, { candidate: null }));
  return pending;
}

async function runCommands(trial: Trial, request: CommandsRequest): Promise<Step<RunResult>> {
  const { site, task, candidate } = trial;
  const subject = `commands ${digest([candidate.tree, candidate.base.tree, recipeOf(site), request])}`;
  const run = {
    ...onCandidate(trial),
    ...request,
    ...(request.onlyPaths && { label: "the old code" }),
  };
  const ended = await runClean(site, task, subject, run);
  return ended.kind === "ready" ? ready({ kind: "commands", ...ended.value }) : ended;
}

async function runLikeChecks(
  trial: Trial,
  { commands }: CommandsRequest,
): Promise<Step<RunResult>> {
  const { site, task, candidate, input } = trial;
  const run = { ...onCandidate(trial), withoutIt: candidate.base, diff: input.diff };
  const blame = await checkWithCommands(site, task, commands, run);
  if (blame.kind !== "ready") return blame;
  return "wait" in blame.value
    ? waitFor(blame.value.wait)
    : ready({ kind: "commands", ...blame.value });
}

async function askAgents(trial: Trial, request: AgentsRequest): Promise<Step<RunResult>> {
  const { site, task, candidate, isChange } = trial;
  const { prompt, models = 1, images, conclusion, mayBeUnknown } = request;
  const answers = await fanOut(site, task, {
    name: `${request.role} ${digest([candidate.tree, prompt])}`,
    role: roleNamed(site, request.role),
    output: conclusion ? "conclusion" : "review",
    schema: conclusion,
    images: images?.map(({ name, file }) => ({ name, file })),
    mayBeUnknown,
    change: candidate,
    turns: Array.from({ length: models }, () => ({ prompt })),
  });
  if (answers.kind !== "ready") return answers;
  const replies = answers.value.map(({ output, session, sharesLineage }) => {
    return { output, model: session.model ?? "unknown", sharesLineage: isChange && sharesLineage };
  });
  return ready({ kind: "agents", replies });
}

function fulfil(trial: Trial, request: RunRequest): Promise<Step<RunResult>> {
  if (request.kind === "checks") return checkCandidate(trial);
  if (request.kind === "drive") return runDrive(trial.site, trial.task, trial.candidate, request);
  if (request.kind === "agents") return askAgents(trial, request);
  return request.likeChecks ? runLikeChecks(trial, request) : runCommands(trial, request);
}

/** The findings of the latest opinion in an earlier round, if it went against the work. */
async function lastReview(trial: Trial): Promise<GateInput["earlier"]> {
  const last = trial.history.findLast(
    ({ round, memoryKey, outcome }) =>
      round < trial.task.progress.rounds && memoryKey !== null && outcome !== "skipped",
  );
  const findings: Finding[] = (last?.outcome === "failed" && last.notes.findings) || [];
  const isUntouched = findings.length > 0 && last?.memoryKey?.startsWith(await patchKey(trial));
  return { findings, isUntouched: isUntouched === true };
}

export async function verdictOf(trial: Trial, gate: Gate): Promise<Step<Verdict>> {
  const input = { ...trial.input, earlier: await lastReview(trial) };
  const results: RunResult[] = [];
  while (results.length <= MOST_RUNS_PER_GATE) {
    const result = await gate.judge({ ...input, results });
    if (result.kind === "cannotJudge") {
      const { because, next, detail, topic } = result;
      return waitFor({ because, next, detail, topic, wake: trial.site.whenTrunkOrConfigChanges });
    }
    if (result.kind !== "needsRuns") return ready(result);
    for (const request of result.requests) {
      const run = await fulfil(trial, request);
      if (run.kind !== "ready") return run;
      results.push(run.value);
    }
  }
  throw new Error(`The gate "${gate.name}" never reached a verdict.`);
}
