// The second half of a phase: its gates, on the round's final snapshot placed on trunk.
import type * as z from "zod";
import { pathMatcher } from "../../core/paths";
import { commitMessage } from "../../core/commit-message";
import { essence, type FileDiff } from "../../core/diff";
import { pass, sendBack, sendBackFree, withProgress } from "../../core/moves";
import { taskText } from "../../core/prompt";
import { Refusal } from "../../core/refusal";
import { outputSchemas } from "../../core/reports";
import type { Change, Task } from "../../core/task";
import { listed } from "../../core/text";
import { gatesNamed } from "../../gates/catalogue";
import type { Gate, GateInput, GateResult, RunRequest, RunResult } from "../../gates/gate";
import { transplant } from "../../git/changes";
import { fileDiffs } from "../../git/diffs";
import { treeAt } from "../../git/trees";
import { digest } from "../../system/fingerprint";
import { agentOutput, agentSession, startAgent } from "../runs/agents";
import { runChecks, trunkFault } from "../runs/checks";
import { phaseOf, roleNamed, type Site, trunkTip } from "../site";
import { type Halt, pending, ready, type Step, waitFor } from "../step";
import { moveTask } from "../transitions";
import { assignmentOf, giveFeedback } from "./assignment";

type Verdict = Exclude<GateResult, { kind: "needsRuns" | "needsDecision" }>;
type Trial = { site: Site; task: Task; candidate: Change };

/** More than any gate needs. It bounds a gate that never stops asking. */
const MOST_RUNS_PER_GATE = 20;

const latestDiffs = new WeakMap<Site["store"], { commit: string; files: FileDiff[] }>();

/** A candidate is judged over several steps, and each needs its diff. */
async function diffOf(site: Site, candidate: Change): Promise<FileDiff[]> {
  const latest = latestDiffs.get(site.store);
  if (latest?.commit === candidate.commit) return latest.files;
  const files = await fileDiffs(site.repository, candidate);
  latestDiffs.set(site.store, { commit: candidate.commit, files });
  return files;
}

async function candidateOf(site: Site, task: Task): Promise<Step<Change>> {
  const { candidate, work, builtBy } = task.progress;
  if (candidate) return ready(candidate);
  if (!work) throw new Error(`Task ${task.id} reached its gates with no snapshot.`);
  const tip = await trunkTip(site);
  if (tip.kind !== "ready") return tip;

  const message = commitMessage(task, builtBy?.model ?? null);
  const { change, conflict } = await transplant(site.repository.git, work, tip.value, message);
  if (conflict) {
    const because = `It conflicts with ${site.trunk} in ${listed(conflict.paths)}.`;
    moveTask(site, task, (now) => sendBackFree(now, phaseOf(site, task).retry, because), because);
    return pending;
  }
  return moveTask(site, task, (now) => withProgress(now, { candidate: change }))
    ? ready(change)
    : pending;
}

/** A failure counts against the task only if trunk passes without it. */
async function checkCandidate({ site, task, candidate }: Trial): Promise<Step<RunResult>> {
  const purpose = `task ${task.id} attempt ${task.progress.attempt}`;
  const verdict = await runChecks(site, task, {
    tip: candidate,
    trunk: candidate.base.commit,
    purpose,
    label: "the change",
  });
  if (verdict.kind !== "ready") return verdict;
  const result = ready<RunResult>({ kind: "commands", ...verdict.value });
  if (verdict.value.failure === null || task.fixesTrunk) return result;

  const fault = await trunkFault(site, task, candidate.base);
  if (fault.kind !== "ready") return fault;
  if (fault.value === null) return result;
  const tip = await trunkTip(site);
  const hasMoved = tip.kind === "ready" && tip.value.commit !== candidate.base.commit;
  if (!hasMoved) return waitFor(fault.value);
  moveTask(site, task, (now) => withProgress(now, { candidate: null }));
  return pending;
}

async function fulfil(trial: Trial, request: RunRequest, name: string): Promise<Step<RunResult>> {
  if (request.kind === "checks") return checkCandidate(trial);
  if (request.kind === "commands") throw new Error("A gate may ask only for the checks.");
  const { site, task, candidate } = trial;
  const role = roleNamed(site, request.role);
  if (role.access === "edit") {
    throw new Refusal(
      `The role "${role.name}" judges work, so it must not edit.`,
      'Set "access: read" in its file.',
    );
  }
  const session = agentSession(site, task, name);
  if (!session) {
    const round = task.progress.rounds;
    return startAgent(site, task, { name, role, round, change: candidate, prompt: request.prompt });
  }
  const schema: z.ZodType = outputSchemas[role.output];
  const output = agentOutput(site, session, schema);
  return output.kind === "ready"
    ? ready({
        kind: "agents",
        replies: [{ output: output.value, model: session.model ?? "", sharesLineage: false }],
      })
    : output;
}

async function verdictOf(
  trial: Trial,
  gate: Gate,
  input: Omit<GateInput, "results">,
): Promise<Step<Verdict>> {
  const results: RunResult[] = [];
  while (results.length <= MOST_RUNS_PER_GATE) {
    const result = await gate.judge({ ...input, results });
    if (result.kind === "needsDecision") {
      const because = result.facts.map(({ text }) => text).join(" ");
      return ready({ kind: "failed", because, next: because });
    }
    if (result.kind !== "needsRuns") return ready(result);
    for (const request of result.requests) {
      const run = await fulfil(
        trial,
        request,
        `${trial.candidate.commit} ${gate.name} ${results.length}`,
      );
      if (run.kind !== "ready") return run;
      results.push(run.value);
    }
  }
  throw new Error(`The gate "${gate.name}" never reached a verdict.`);
}

/** Returns whether the task may go on to its next gate. */
function record(
  { site, task, candidate }: Trial,
  gate: Gate,
  verdict: Verdict,
  memoryKey: string | null,
): boolean {
  const summary = verdict.kind === "passed" ? listed(verdict.examined) : verdict.because;
  const result = {
    round: task.progress.rounds,
    gate: gate.name,
    outcome: verdict.kind,
    summary,
    candidate: candidate.commit,
    memoryKey,
  };
  const apply = (now: Task): Task => {
    site.store.gateResults.record(task.id, result);
    if (verdict.kind !== "failed") return now;
    giveFeedback(site, task, `the gate "${gate.name}"`, verdict.next);
    return sendBack(now, phaseOf(site, task).retry, verdict.because, verdict.next);
  };
  const events = {
    failed: `Sent back. ${summary}`,
    skipped: `Skipped the gate "${gate.name}". ${summary}`,
    passed: undefined,
  };
  return moveTask(site, task, apply, events[verdict.kind]) && verdict.kind !== "failed";
}

/** Work that turns out to touch a risky path goes to the strongest builder before it is judged. */
async function isAboveItsTier(site: Site, task: Task, diff: GateInput["diff"]): Promise<boolean> {
  const { tier, builtAs } = task.progress;
  const isLeftLower = tier.isOperators && tier.size !== "large";
  if (builtAs === "large" || isLeftLower || site.config.riskyPaths.length === 0) return false;
  const risky = (await diff()).map(({ path }) => path).filter(pathMatcher(site.config.riskyPaths));
  if (risky.length === 0) return false;
  const because = `It changes the risky path ${listed(risky)}.`;
  const raise = (now: Task): Task => {
    giveFeedback(
      site,
      now,
      "routing",
      `${because} A lesser model wrote it. Check all of the work so far, and put right what is wrong.`,
    );
    return sendBackFree(
      withProgress(now, { tier: { size: "large", because } }),
      phaseOf(site, now).retry,
      because,
    );
  };
  moveTask(site, task, raise, `Moved up to large. ${because}`);
  return true;
}

export async function judge(site: Site, task: Task): Promise<Halt> {
  const phase = phaseOf(site, task);
  const made = await candidateOf(site, task);
  if (made.kind !== "ready") return made;
  const candidate = made.value;
  const trial = { site, task, candidate };

  const diff = (): Promise<FileDiff[]> => diffOf(site, candidate);
  const assignment = assignmentOf(site, task);
  const input = {
    assignment,
    report: task.progress.report,
    rules: site.config,
    diff,
    before: treeAt(site.repository.git, candidate.base),
    after: treeAt(site.repository.git, candidate),
    earlier: { findings: [], isUntouched: false },
    dist: site.installation.dist,
  };
  if (await isAboveItsTier(site, task, diff)) return pending;
  const cleared = site.store.gateResults
    .ofTask(task.id)
    .filter(({ outcome }) => outcome !== "failed");

  for (const gate of gatesNamed(phase.gates)) {
    const own = cleared.filter((result) => result.gate === gate.name);
    if (
      own.some(
        (result) => result.candidate === candidate.commit && result.round === task.progress.rounds,
      )
    )
      continue;
    const memoryKey = gate.isOpinion
      ? digest([taskText(assignment), (await diff()).map(essence)])
      : null;
    const earlier = own.find((result) => memoryKey !== null && result.memoryKey === memoryKey);
    const verdict: Step<Verdict> = earlier
      ? ready({ kind: "passed", examined: [`the same patch in round ${earlier.round}`] })
      : await verdictOf(trial, gate, input);
    if (verdict.kind !== "ready") return verdict;
    if (!record(trial, gate, verdict.value, memoryKey)) return pending;
  }
  const changesConfig = (await diff()).some(({ path }) => /^\.millwright(\/|$)/i.test(path));
  moveTask(
    site,
    task,
    (now) => pass(withProgress(now, { setbacks: 0, changesConfig }), phase.then),
    "Passed its gates.",
  );
  return pending;
}
