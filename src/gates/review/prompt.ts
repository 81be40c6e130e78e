import { isLockFile } from "../../core/changes/dependency-files";
import { type FileDiff, isBinary } from "../../core/changes/diff";
import type { Criterion } from "../../core/contract";
import type { ProposedNote } from "../../core/learning/lessons";
import { bullets, fenced, section, sections } from "../../core/markdown";
import { listed } from "../../core/text";
import { proofWords, survivorLines } from "../../core/verdicts/proof";
import { findingWords } from "../../core/workflows/outputs";
import { taskText } from "../../core/workflows/prompt";
import type { GateInput, Verdict } from "../gate";

/** About 100,000 tokens. A diff is refused past this, never cut short. */
const MAX_DIFF_CHARACTERS = 400_000;

/** Yarn keeps its own bundles of megabytes in the repository. The operator votes on a change to them. */
const YARNS_OWN = /(^|\/)\.(yarn\/(releases|plugins|sdks)\/|pnp\.(c?js|loader\.mjs)$)/;

const isShown = ({ path }: FileDiff): boolean => !isLockFile(path) && !YARNS_OWN.test(path);

function patchOf(diff: FileDiff[]): string {
  return diff
    .filter(isShown)
    .map((file) => file.patch)
    .join("\n");
}

export function tooLarge(diff: FileDiff[]): Verdict | undefined {
  const { length } = patchOf(diff);
  if (length <= MAX_DIFF_CHARACTERS) return undefined;
  const because = `The diff has ${length} characters, and a review takes ${MAX_DIFF_CHARACTERS} at most.`;
  const next = `${because} Remove generated files from it, or escalate and propose how to split the task.`;
  return { kind: "failed", because, next };
}

/** What the prompt could not show, as sentences for `notVerified`. */
export function unseen(diff: FileDiff[]): string[] {
  const hidden = diff.filter((file) => !isShown(file) || isBinary(file));
  if (hidden.length === 0) return [];
  return [`Lock and binary files were not read: ${listed(hidden.map(({ path }) => path))}.`];
}

/** With `opening`, only the findings that start with it. */
export function lastReview(
  { earlier: { findings, isUntouched }, report }: GateInput,
  opening = "",
): string {
  const rows = findings.flatMap((finding, at) => {
    if (!finding.problem.startsWith(opening)) return [];
    const answer = report?.answers?.find((entry) => entry.finding === at + 1)?.answer;
    return `${at + 1}. ${findingWords(finding)}\n   The builder's answer: ${answer ?? "none"}`;
  });
  if (rows.length === 0) return "";
  return sections(
    "Check each against the code. One that is neither put right nor rightly disputed still blocks.",
    isUntouched && "The diff has not changed since.",
    fenced(rows.join("\n")),
  );
}

export function criteriaToCite(asked: Criterion[], checks: Record<string, string>): string {
  if (asked.length === 0) return "";
  const names = Object.keys(checks);
  return sections(
    `Report on each of these by its number: ${asked.map(({ id }) => id).join(", ")}. The engine has tested any others.`,
    names.length > 0 && `These checks have passed, and may be cited by name: ${names.join(", ")}.`,
  );
}

function notesToWeigh(offered: ProposedNote[]): string {
  if (offered.length === 0) return "";
  return sections(
    'Every later builder would read these. List under "acceptedNotes" the number of each that you have found true of the code, and harmless to follow. The others are dropped, which does not block the change.',
    fenced(offered.map((note, at) => `${at + 1}. ${JSON.stringify(note)}`).join("\n")),
  );
}

function proofToWeigh({ ofProof: { proof, editedExpectations = [] } = {} }: GateInput): string {
  if (!proof || (proof.verdict === "not-applicable" && editedExpectations.length === 0)) return "";
  return sections(
    fenced(sections(proofWords(proof), bullets([...survivorLines(proof), ...editedExpectations]))),
    proof.verdict === "unproven" &&
      "Block it if a test could have shown what it does. The builder's reason, if it has one, is under notVerified.",
    proof.mutants.survivors.length > 0 &&
      "A fault that no test noticed may be harmless. Block it only where the task depends on that line.",
    editedExpectations.length > 0 &&
      "Block an edit to what a test expects, unless the task asks for the new behaviour.",
  );
}

export function reviewPrompt(
  input: GateInput,
  diff: FileDiff[],
  asked: Criterion[],
  offered: ProposedNote[] = [],
): string {
  const { assignment, report, rules } = input;
  const lockFiles = diff.filter((file) => !isShown(file)).map(({ path }) => path);
  return sections(
    taskText(assignment),
    section("Criteria that need your evidence", criteriaToCite(asked, rules.checks)),
    section(
      "The builder's report, unverified",
      report ? fenced(JSON.stringify({ ...report, notes: undefined }, null, 1)) : "",
    ),
    section("What the engine found by running its tests", proofToWeigh(input)),
    section("Notes that the builder proposes for the project's memory", notesToWeigh(offered)),
    section("Findings of the last review", lastReview(input)),
    section("Lock files that changed too, left out of the diff", bullets(lockFiles)),
    section("The diff", fenced(patchOf(diff), "diff")),
  );
}
