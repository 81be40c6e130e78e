import { isLockFile } from "../core/dependency-files";
import type { FileDiff } from "../core/diff";
import { bullets, section, sections, taskText } from "../core/prompt";
import { type Review, reviewSchema } from "../core/reports";
import { clip, fenced, oneLine, plural } from "../core/text";
import type { Gate, GateInput, GateResult } from "./gate";

/** About 100,000 tokens. A diff is refused past this, never cut short. */
const MOST_DIFF_CHARACTERS = 400_000;

const isShown = ({ path }: FileDiff): boolean => !isLockFile(path);

function reviewPrompt({ assignment, report }: GateInput, diff: FileDiff[], patch: string): string {
  const lockFiles = diff.filter((file) => !isShown(file)).map(({ path }) => path);
  return sections(
    taskText(assignment),
    section(
      "The builder's report, unverified",
      report ? fenced(JSON.stringify(report, null, 1)) : "",
    ),
    section("Lock files that changed too, left out of the diff", bullets(lockFiles)),
    section("The diff", fenced(patch, "diff")),
  );
}

function objections({ findings, criteria = [] }: Review, asked: string[]): string[] {
  const unmet = criteria.filter(({ met }) => !met);
  return [
    ...findings.map(({ path, line, problem }) => `${path}:${line}: ${problem}`),
    ...unmet.map(({ id }) => `Criterion ${id} is not met: ${asked[id - 1] ?? ""}`),
  ];
}

function verdictOf(output: unknown, { assignment }: GateInput, diff: FileDiff[]): GateResult {
  const parsed = reviewSchema.safeParse(output);
  if (!parsed.success) {
    const next =
      "There was no valid review, which is no fault of yours. Check your work and finish.";
    return { kind: "failed", because: "The reviewer gave no valid verdict.", next };
  }
  // An approval that lists a problem contradicts itself, and the doubt goes against the change.
  const problems = objections(parsed.data, assignment.criteria);
  if (parsed.data.verdict === "APPROVED" && problems.length === 0) {
    return { kind: "passed", examined: [plural(diff.length, "file")] };
  }
  const [first = "It named no finding."] = problems;
  return {
    kind: "failed",
    because: `The reviewer asked for changes. ${clip(oneLine(first), 200)}`,
    next: `The reviewer asked for changes. Put each right, or say in your summary why it is mistaken.\n\n${bullets(problems)}`,
  };
}

export const review: Gate<"review"> = {
  name: "review",
  isOpinion: true,
  async judge(input) {
    const diff = await input.diff();
    const [result] = input.results;
    if (result?.kind === "agents") return verdictOf(result.replies[0]?.output, input, diff);

    const patch = diff
      .filter(isShown)
      .map((file) => file.patch)
      .join("\n");
    if (patch.length > MOST_DIFF_CHARACTERS) {
      const because = `The diff has ${patch.length} characters, and a review takes ${MOST_DIFF_CHARACTERS} at most.`;
      const next = `${because} Remove generated files from it, or escalate and propose how to split the task.`;
      return { kind: "failed", because, next };
    }
    const prompt = reviewPrompt(input, diff, patch);
    return { kind: "needsRuns", requests: [{ kind: "agents", role: "reviewer", prompt }] };
  },
};
