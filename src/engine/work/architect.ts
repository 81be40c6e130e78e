// Asks the architect for advice. It is only advice: if there is none, code decides without it.
import type { FileDiff } from "../../core/changes/diff";
import { type Fact, keyOf } from "../../core/decisions/facts";
import { isOfStream } from "../../core/decisions/roll-up";
import type { Triage } from "../../core/decisions/triage";
import { bullets, fenced, section, sections } from "../../core/markdown";
import { listed } from "../../core/text";
import { taskText } from "../../core/workflows/prompt";
import { digest } from "../../system/fingerprint";
import { ledgerLine, precedents } from "../decisions/records";
import { fanOut } from "../runs/fan-out";
import { roleNamed } from "../state/project-context";
import { pending, ready, type Step } from "../state/step";
import { logTaskEvent } from "../state/transitions";
import type { Submission } from "./submission";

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
export async function advice(submission: Submission, facts: Fact[]): Promise<Step<Triage | null>> {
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
