// Triages the facts that the gates and the builder found, and moves the task accordingly. The
// architect only advises: if there is no advice, code decides without it.
import { installCommand } from "../../core/changes/dependency-files";
import type { FileDiff } from "../../core/changes/diff";
import type { Ballot } from "../../core/decisions/ballot";
import { ESCALATION_KIND, type Fact, isNewDependency, keyOf } from "../../core/decisions/facts";
import { isOfStream, relatedBallot } from "../../core/decisions/roll-up";
import { needsArchitect, type Triage, type Triaged, triaged } from "../../core/decisions/triage";
import { bullets, fenced, section, sections } from "../../core/markdown";
import { nextAttempt, sendBackFree, update } from "../../core/tasks/moves";
import type { Task } from "../../core/tasks/task";
import type { Reason } from "../../core/tasks/wait";
import { clip, listed, oneLine } from "../../core/text";
import { DECISION, taskText } from "../../core/workflows/prompt";
import { type GateName, gatesNamed } from "../../gates/catalogue";
import { digest } from "../../system/fingerprint";
import { goAhead, noteFollowed, raise } from "../decisions/raise";
import { ledgerLine, precedents } from "../decisions/records";
import { type Standing, standingOf } from "../decisions/standing";
import { fanOut } from "../runs/fan-out";
import { roleNamed } from "../state/project-context";
import { type Halt, pending, ready, type Step } from "../state/step";
import { isCurrent, logTaskEvent, moveTask } from "../state/transitions";
import { giveFeedback } from "./prompts/assignment";
import type { Submission } from "./submission";
import { type Judgement, judgementOf, saveJudgements } from "./verdicts";

const MAX_DIFF_CHARACTERS = 60_000;

function changeText(diff: FileDiff[]): string {
  const patch = diff.map((file) => file.patch).join("\n");
  if (patch.length <= MAX_DIFF_CHARACTERS) return patch && fenced(patch, "diff");
  const paths = diff.map(({ path }) => path);
  return `The diff is too long to show. Read what you need of: ${listed(paths, 200)}.`;
}

function promptFor({ context, task, input }: Submission, facts: Fact[], diff: FileDiff[]): string {
  const open = context.store.ballots
    .open(task.projectId)
    .filter((ballot) => isOfStream(ballot, task));
  const rows = facts.map(({ kind, floor, text }) => `${kind}, at least ${floor}: ${text}`);
  return sections(
    taskText(input.assignment),
    precedents(context.store, task.projectId),
    section("Open ballots of this stream", bullets(open.map(ledgerLine))),
    section("The facts to decide on", fenced(bullets(rows))),
    section("The builder's report, unverified", fenced(JSON.stringify(input.report, null, 1))),
    section("The change so far", changeText(diff)),
  );
}

/** Null when there is no advice to be had now. A question does not wait for quota or money. */
async function advice(submission: Submission, facts: Fact[]): Promise<Step<Triage | null>> {
  const { context, task, candidate, input } = submission;
  const answers = await fanOut(context, task, {
    name: `triage ${digest(facts.map(keyOf))}`,
    role: roleNamed(context, "architect"),
    output: "triage",
    change: candidate,
    turns: [{ prompt: promptFor(submission, facts, await input.diff()) }],
  });
  if (answers.kind === "ready") return ready(answers.value[0]?.output ?? null);
  if (answers.kind === "pending" || answers.kind === "denied") return answers;
  const halt = answers.kind === "wait" ? answers.wait : answers;
  if ("wake" in halt && halt.wake.by === "capacity" && halt.wake.isBrief) return pending;
  logTaskEvent(context, task, `Code writes the ballot, for want of the architect. ${halt.because}`);
  return ready(null);
}

/** Saves the gates' records, which must be done before the task moves. */
type Save = () => void;

const isRed = ({ floor }: Fact): boolean => floor === "red";

function standing({ context, task, input }: Submission, facts: Fact[]): Standing {
  return standingOf(context.store, task, input.assignment.allow, facts);
}

/** An open ballot of the stream that the question can join without widening any permission. */
function sameQuestion(
  { context, task }: Submission,
  question: Triaged,
  said: Triage | null,
): Ballot | undefined {
  if (question.colour === "red" && question.topic !== "escalation") return undefined;
  const words = (facts: Fact[]): string[] => facts.map(({ text }) => text);
  const isRepeat = ({ facts }: Ballot): boolean =>
    words(question.facts).every((text) => words(facts).includes(text));
  return context.store.ballots
    .open(task.projectId)
    .find(
      (ballot) =>
        (ballot.id === said?.sameAs || isRepeat(ballot)) &&
        isOfStream(ballot, task) &&
        ballot.colour === question.colour &&
        ballot.topic === question.topic,
    );
}

/** Returns nothing if the task goes on as it is. */
async function decide(
  submission: Submission,
  facts: Fact[],
  save: Save,
  reason?: Reason,
): Promise<Halt | undefined> {
  const { context, task, phase } = submission;
  // A red fact that belongs with an open ballot needs no advice of its own.
  const isAsked =
    facts.some(isRed) && relatedBallot(context.store.ballots.open(task.projectId), task, facts);
  const said = needsArchitect(facts) && !isAsked ? await advice(submission, facts) : ready(null);
  if (said.kind !== "ready") return said;

  const { instead, ...question } = triaged(facts, said.value);
  const move = (now: Task): Task => {
    save();
    // The operator may have answered these very facts while the architect was at work.
    if (standing(submission, facts).open.length < facts.length) return nextAttempt(now);
    const sameAs = sameQuestion(submission, question, said.value);
    const because = `It needs your decision. ${question.question}`;
    if (question.colour === "red")
      return raise(context, now, question, reason ?? { because }, sameAs);
    goAhead(context, now, question, sameAs);
    if (instead === undefined) return now;
    const instruction = `${question.question} Go ahead with this: ${instead}`;
    giveFeedback(context.store, now, DECISION, instruction);
    return sendBackFree(now, phase.retry, "The architect has chosen a way on.");
  };
  moveTask(context, task, move);
  return isCurrent(context.store, task) ? undefined : pending;
}

/** Asks the red questions among the facts so far, and has any newly allowed package installed. */
export async function decideRed(
  submission: Submission,
  facts: Fact[],
  save: Save,
): Promise<Halt | undefined> {
  const { context, task } = submission;
  const reds = standing(submission, facts).open.filter(isRed);
  if (reds.length > 0) return decide(submission, reds, save);

  const { installed } = task.build;
  const names = facts.filter(isNewDependency).map(({ name }) => name);
  if (names.every((name) => installed.includes(name)) || !installCommand(context.config))
    return undefined;
  save();
  moveTask(context, task, (now) =>
    update(now, { progress: { stage: "install" }, build: { installed: [...installed, ...names] } }),
  );
  return pending;
}

/** The gates have all had their say. A task with nothing to decide costs no session here. */
export async function decideAll(
  submission: Submission,
  facts: Fact[],
  save: Save,
): Promise<Halt | undefined> {
  const { context, task } = submission;
  const halt = await decideRed(submission, facts, save);
  if (halt) return halt;
  const { open, ruled } = standing(submission, facts);
  if (ruled.length > 0) context.store.transaction(() => noteFollowed(context, task, ruled));
  return open.length > 0 ? decide(submission, open, save) : undefined;
}

type Reds = { facts: Fact[]; judgements: Judgement[] };

/** The verdict is recorded only if there is something to ask about. */
async function redsOf(submission: Submission, name: GateName): Promise<Reds> {
  const [gate] = gatesNamed([name]);
  const judged = gate && (await judgementOf(submission, gate));
  if (judged?.kind !== "ready" || judged.value.outcome !== "asked")
    return { facts: [], judgements: [] };
  return {
    facts: standing(submission, judged.value.facts).open.filter(isRed),
    judgements: [judged.value],
  };
}

/** The red facts of a builder that stopped. A new dependency adds those of its install scripts. */
async function redBoundaries(submission: Submission): Promise<{ facts: Fact[]; save: Save }> {
  const crossed = await redsOf(submission, "boundaries");
  const all = crossed.facts.some(isNewDependency)
    ? [crossed, await redsOf(submission, "auto-run")]
    : [crossed];
  const judgements = all.flatMap((reds) => reds.judgements);
  return {
    facts: all.flatMap(({ facts }) => facts),
    save: () => saveJudgements(submission, judgements),
  };
}

/** A builder has stopped. The architect may send it on once; after that the operator is asked. */
export async function decideEscalation(submission: Submission): Promise<Halt> {
  const { context, task } = submission;
  const summary = task.build.report?.summary ?? "";
  const text = clip(oneLine(summary), 500);
  const hasHadOne = context.store.ballots
    .ofTask(task.id)
    .some(
      ({ colour, facts }) =>
        colour === "yellow" || facts.some(({ kind }) => kind === ESCALATION_KIND),
    );
  const own: Fact = {
    kind: ESCALATION_KIND,
    name: `#${task.id}`,
    detail: `attempt ${task.progress.attempt}`,
    floor: hasHadOne ? "red" : "yellow",
    text: text || "The builder gave no reason.",
  };
  const because = `The builder stopped to ask: ${own.text}`;
  const reason = { because, detail: summary, topic: "stopped" as const };
  const { facts, save } = await redBoundaries(submission);
  return (await decide(submission, [...facts, own], save, reason)) ?? pending;
}
