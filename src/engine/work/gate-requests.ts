// Calls one gate, and runs what it asks for, until it reaches a verdict.
import { isLastRound, update } from "../../core/tasks/moves";
import type { Finding } from "../../core/workflows/outputs";
import type {
  AgentsRequest,
  CommandsRequest,
  Gate,
  GateInput,
  RunRequest,
  RunResult,
  Verdict,
} from "../../gates/gate";
import { digest } from "../../system/fingerprint";
import { checkChange, checkWithCommands } from "../runs/blame";
import { type CheckRun, checkSetupDigest } from "../runs/checks";
import { runClean } from "../runs/clean-run";
import { runDrive } from "../runs/drive";
import { fanOut } from "../runs/fan-out";
import { runProof } from "../runs/proof";
import { roleNamed, trunkTip } from "../state/project-context";
import { pending, ready, type Step, waitFor } from "../state/step";
import { moveTask } from "../state/transitions";
import { afterFailedCheck } from "./commit-subject";
import { patchKey, type Submission } from "./submission";

/** More than any gate needs. It bounds a gate that never stops asking. */
const MAX_RUNS_PER_GATE = 100;

function onCandidate({ task, candidate }: Submission): CheckRun {
  const purpose = `task ${task.id} attempt ${task.progress.attempt}`;
  return { tip: candidate, trunk: candidate.base.commit, purpose, label: "the change" };
}

/** A failure counts against the task only if trunk passes without it. */
async function checkCandidate(submission: Submission): Promise<Step<RunResult>> {
  const { context, task, candidate } = submission;
  const blame = await checkChange(context, task, {
    ...onCandidate(submission),
    withoutIt: task.fixesTrunk ? null : candidate.base,
    diff: submission.input.diff,
  });
  if (blame.kind !== "ready") return blame;
  const wasUnconfined = context.settings.sandbox.mode === "off";
  if (!("wait" in blame.value)) {
    const { failure, flaky } = blame.value;
    const run = { candidate, purpose: onCandidate(submission).purpose };
    const heard = failure ? await afterFailedCheck(context, task, run, failure) : ready(null);
    if (heard.kind !== "ready") return heard;
    return ready({ kind: "commands", failure: heard.value, flaky, wasUnconfined });
  }

  const tip = await trunkTip(context);
  const hasMoved = tip.kind === "ready" && tip.value.commit !== candidate.base.commit;
  if (!hasMoved) return waitFor(blame.value.wait);
  moveTask(context, task, (now) => update(now, { build: { candidate: null } }));
  return pending;
}

async function runCommands(
  submission: Submission,
  request: CommandsRequest,
): Promise<Step<RunResult>> {
  const { context, task, candidate } = submission;
  const subject = `commands ${digest([candidate.tree, candidate.base.tree, checkSetupDigest(context), request])}`;
  const ended = await runClean(context, task, subject, { ...onCandidate(submission), ...request });
  return ended.kind === "ready" ? ready({ kind: "commands", ...ended.value }) : ended;
}

async function runLikeChecks(
  submission: Submission,
  { commands }: CommandsRequest,
): Promise<Step<RunResult>> {
  const { context, task, candidate, input } = submission;
  const run = { ...onCandidate(submission), withoutIt: candidate.base, diff: input.diff };
  const blame = await checkWithCommands(context, task, commands, run);
  if (blame.kind !== "ready") return blame;
  return "wait" in blame.value
    ? waitFor(blame.value.wait)
    : ready({ kind: "commands", ...blame.value });
}

async function askAgents(submission: Submission, request: AgentsRequest): Promise<Step<RunResult>> {
  const { context, task, candidate, isChange } = submission;
  const { prompt, models = 1, images, conclusion, mayBeUnknown } = request;
  const answers = await fanOut(context, task, {
    name: `${request.role} ${digest([candidate.tree, prompt])}`,
    role: roleNamed(context, request.role),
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

function runRequest(submission: Submission, request: RunRequest): Promise<Step<RunResult>> {
  if (request.kind === "checks") return checkCandidate(submission);
  if (request.kind === "drive")
    return runDrive(submission.context, submission.task, submission.candidate, request);
  if (request.kind === "proof")
    return runProof(submission.context, submission.task, submission.candidate, request);
  if (request.kind === "agents") return askAgents(submission, request);
  return request.likeChecks ? runLikeChecks(submission, request) : runCommands(submission, request);
}

/** The findings of the latest opinion in an earlier round, if it went against the work. */
async function lastReview(submission: Submission): Promise<GateInput["earlier"]> {
  const last = submission.history.findLast(
    ({ round, memoryKey, outcome }) =>
      round < submission.task.progress.rounds && memoryKey !== null && outcome !== "skipped",
  );
  const findings: Finding[] = (last?.outcome === "failed" && last.notes.findings) || [];
  const isUntouched =
    findings.length > 0 && last?.memoryKey?.startsWith(await patchKey(submission));
  return { findings, isUntouched: isUntouched === true };
}

export async function verdictOf(submission: Submission, gate: Gate): Promise<Step<Verdict>> {
  const { task, phase, history } = submission;
  const isLastChance =
    isLastRound(task, phase.retry) ||
    history.some((record) => record.gate === gate.name && record.outcome === "failed");
  const input = {
    ...submission.input,
    earlier: { ...(await lastReview(submission)), isLastChance },
  };
  const results: RunResult[] = [];
  while (results.length <= MAX_RUNS_PER_GATE) {
    const result = await gate.judge({ ...input, results });
    if (result.kind === "cannotJudge") {
      const { because, next, detail, topic } = result;
      const wake = submission.context.whenTrunkOrConfigChanges;
      return waitFor({ because, next, detail, topic, wake });
    }
    if (result.kind !== "needsRuns") return ready(result);
    for (const request of result.requests) {
      const run = await runRequest(submission, request);
      if (run.kind !== "ready") return run;
      results.push(run.value);
    }
  }
  throw new Error(`The gate "${gate.name}" never reached a verdict.`);
}
