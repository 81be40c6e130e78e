// What a gate's verdict comes to, once earlier decisions and the operator's waivers are counted.
import { type Fact, floorOf } from "../../core/decisions/facts";
import { reviewQuestion } from "../../core/decisions/questions";
import { bullets } from "../../core/markdown";
import { withoutMarkedEntries } from "../../core/secrets/secret";
import { isLastRound, sendBack, update } from "../../core/tasks/moves";
import { isCheckOnly, type Task } from "../../core/tasks/task";
import { clip, listed, oneLine } from "../../core/text";
import type { GateRecord } from "../../core/verdicts/evidence";
import { debtFor, notesSchema } from "../../core/verdicts/notes";
import { findingWords } from "../../core/workflows/outputs";
import type { Gate, Verdict } from "../../gates/gate";
import { digest } from "../../system/fingerprint";
import { raise } from "../decisions/raise";
import { standingOf } from "../decisions/standing";
import { withoutKnownSecrets } from "../state/secrets";
import { ready, type Step } from "../state/step";
import { isCurrent } from "../state/transitions";
import { verdictOf } from "./gate-requests";
import { giveFeedback } from "./prompts/assignment";
import { opinionKey, patchKey, type Submission } from "./submission";

/** `next` is for the builder, and is set when the gate failed. */
export type Judgement = GateRecord & { next?: string };

/** After a wait the same commit is judged afresh: the rules or the decisions may have changed. */
export function judgementKey({ task, candidate }: Submission): string {
  return `${candidate.commit} attempt ${task.progress.attempt}`;
}

export function recordFor(submission: Submission, gate: string, skipped: string): GateRecord {
  const round = submission.task.progress.rounds;
  const place = { round, gate, candidate: judgementKey(submission) };
  return { ...place, outcome: "skipped", summary: skipped, memoryKey: null, notes: {}, facts: [] };
}

/** Each write waits for the disk, so a step's records are saved together. It empties `records`. */
export function saveJudgements({ context, task }: Submission, records: Judgement[]): void {
  if (records.length === 0) return;
  context.store.transaction(() => {
    if (!isCurrent(context.store, task)) return;
    for (const { next: _, ...record } of records.splice(0)) {
      context.store.gateResults.record(task.id, record);
      if (record.gate === "qa-flows")
        context.store.suggestions.setFlows(task.id, record.notes.flows ?? []);
    }
  });
}

/** A failed review's findings as red facts. An approval covers only this patch and these findings. */
async function objections(
  submission: Submission,
  { gate, notes: { findings = [] } }: GateRecord,
): Promise<Fact[]> {
  const detail = digest([gate, findings, await patchKey(submission)]);
  return findings.map((finding) => {
    const text = clip(oneLine(findingWords(finding)), 500);
    return { kind: "review", name: `#${submission.task.id}`, detail, floor: "red", text };
  });
}

function onFacts(
  { context, task, input }: Submission,
  facts: Fact[],
): Pick<Judgement, "outcome" | "summary" | "next"> {
  const { open, refused } = standingOf(context.store, task, input.assignment.allow, facts);
  const texts = (among: Fact[]): string[] => among.map(({ text }) => text);
  if (refused.length === 0) {
    const outcome = floorOf(open) === "red" ? "asked" : "passed";
    return { outcome, summary: clip(listed(texts(facts), 3), 500) };
  }
  return {
    outcome: "failed",
    summary: `You have already refused this. ${refused[0]?.text}`,
    next: `The operator has refused these, and is not asked again. Do without them, or escalate.\n\n${bullets(texts(refused))}`,
  };
}

function outcomeOf(submission: Submission, verdict: Verdict): Partial<Judgement> {
  switch (verdict.kind) {
    case "passed":
      return { outcome: "passed", summary: listed(verdict.examined) };
    case "failed":
      return { outcome: "failed", summary: verdict.because, next: verdict.next };
    case "skipped":
      return { outcome: "skipped", summary: verdict.because };
    case "needsDecision":
      return { ...onFacts(submission, verdict.facts), facts: verdict.facts };
  }
}

async function isApproved(submission: Submission, record: GateRecord): Promise<boolean> {
  const [objection] = await objections(submission, record);
  const ruling =
    objection && submission.context.store.rulings.on(submission.task.projectId, objection);
  return ruling?.isAllowed === true;
}

function waived(record: GateRecord): Judgement {
  const { debts = [], findings = [] } = record.notes;
  const notes = { ...record.notes, debts: [...debts, ...findings.map(debtFor)] };
  return { ...record, outcome: "waived", notes };
}

/** An opinion of the same patch is not paid for again if it passed, or the operator overruled it. */
async function remembered(
  submission: Submission,
  blank: GateRecord,
): Promise<Judgement | undefined> {
  const earlier = submission.history.findLast(
    ({ gate, memoryKey }) => gate === blank.gate && memoryKey === blank.memoryKey,
  );
  if (!earlier) return undefined;
  const same = { ...earlier, round: blank.round, candidate: blank.candidate };
  if (earlier.outcome === "passed")
    return { ...same, summary: `the same patch in round ${earlier.round}` };
  if (earlier.outcome === "waived") return same;
  return (await isApproved(submission, earlier)) ? waived(same) : undefined;
}

export async function judgementOf(submission: Submission, gate: Gate): Promise<Step<Judgement>> {
  const { context, task, phase, isChange } = submission;
  const memoryKey = gate.isOpinion ? await opinionKey(submission) : null;
  const blank = { ...recordFor(submission, gate.name, ""), memoryKey };
  const known = gate.isOpinion ? await remembered(submission, blank) : undefined;
  if (known) return ready(known);

  // A gate may quote a file, a path or a page that no supervisor has redacted.
  const verdict = withoutKnownSecrets(context, await verdictOf(submission, gate));
  if (verdict.kind !== "ready") return verdict;
  const notes = notesSchema.parse(verdict.value);
  for (const criterion of notes.criteria ?? []) criterion.id += submission.criteriaLeft;
  const record = { ...blank, notes, ...outcomeOf(submission, verdict.value) };
  if (record.outcome === "passed" && notes.proof?.verdict === "unproven")
    return ready({ ...record, outcome: "unproven", summary: notes.proof.because });
  // Only an opinion has findings, so a free gate's failure is never waived.
  const isDisputed = isChange && record.outcome === "failed" && notes.findings !== undefined;
  const landsAnyway = context.config.review.unresolved === "merge-with-concerns";
  return ready(
    isDisputed && landsAnyway && isLastRound(task, phase.retry) ? waived(record) : record,
  );
}

export function feedbackAuthor(gate: string): string {
  return `the gate "${gate}"`;
}

/** The move for a failed gate. A review that never converges is the operator's to settle. */
export async function afterFailure(
  submission: Submission,
  failure: Judgement,
): Promise<(task: Task) => Task> {
  const { context, phase, isChange } = submission;
  const { gate, summary, next = summary } = failure;
  const facts = isChange ? await objections(submission, failure) : [];
  return (now) => {
    giveFeedback(context.store, now, feedbackAuthor(gate), next);
    const said = gate === "secrets" && now.build.report;
    const cleaned = said ? update(now, { build: { report: withoutMarkedEntries(said) } }) : now;
    const back = sendBack(cleaned, phase.retry, summary, next);
    if (!back.wait || facts.length === 0 || isCheckOnly(now)) return back;
    // It stays at its gates, where an approval takes it up again.
    const { failedRounds } = back.counters;

    const stopped = update(now, {
      counters: { failedRounds },
      progress: { tier: back.progress.tier },
    });
    const wait = { because: back.wait.because, detail: next, topic: "stopped" as const };
    return raise(context, stopped, reviewQuestion(now, failedRounds, facts), wait);
  };
}
