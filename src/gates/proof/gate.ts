// A change that alters behaviour must come with a test that fails without it.
import { createHash } from "node:crypto";
import { languageNameOf } from "../../code/source-tree";
import { type Fact, UNPROVEN_KIND } from "../../core/decisions/facts";
import { grouped } from "../../core/grouping";
import { bullets, sections } from "../../core/markdown";
import { listed, literalPattern } from "../../core/text";
import { type Proof, proofWords, survivorLines } from "../../core/verdicts/proof";
import { taskText } from "../../core/workflows/prompt";
import type { Gate, GateInput, GateResult } from "../gate";
import { type Edited, isSnapshot } from "./expectations";
import { isCode, sortFiles, type SortedFiles, testMatcher } from "./files";
import type { Plan } from "./plan";
import { testCommands } from "./test-commands";
import { askForTrial, needsNoTest, planOf, reportIn } from "./trial";
import { type Finding, findingFrom, notApplicable, withoutRunning } from "./verdict";

const ADVICE =
  "Add or strengthen tests, so that an assertion fails without your change and with each fault below. If no test can show it, change nothing, and say why under notVerified: it is then marked as unproven.";
const MAX_LISTED_EDITS = 20;

async function hasTests(
  { after, rules, filesWith }: GateInput,
  { tests, code }: SortedFiles,
): Promise<boolean> {
  if (tests.some(({ path, status }) => isCode(path) && status !== "deleted")) return true;
  const isTest = testMatcher(rules);
  if ((await after.paths()).some((path) => isCode(path) && isTest(path))) return true;
  const inRust = code.filter(({ path }) => languageNameOf(path) === "rust");
  if (inRust.length === 0) return false;
  return (
    inRust.some(({ patch }) => patch.includes("test]")) || (await filesWith("test\\]")).length > 0
  );
}

function isAskedFor({ assignment }: GateInput, { values, text }: Edited): boolean {
  // Neither the task's number nor a criterion's is a value.
  const asked = taskText(assignment).replaceAll(/^# Task \d+|^\d+\. /gm, "");
  const names = (word: string): boolean =>
    new RegExp(`(?<![\\w.#])${literalPattern(word)}(?!\\w|\\.\\d)`, "i").test(asked);
  // A digit or "true" could be about anything, unless the task also names what the test calls.
  const called = [...text.matchAll(/(\w+)\(/g)].flatMap(
    ([, name = ""]) => name.match(/[A-Z]?[a-z]{3,}/g) ?? [],
  );
  const isCommon = (value: string): boolean => /^(.|true|false|null|none|not)$/i.test(value);
  return values
    .map((value) => value.replace(/^"/, "").trim())
    .some((value) => /\w/.test(value) && names(value) && (!isCommon(value) || called.some(names)));
}

/** One for each file in which the task does not ask for every edit. */
function editFacts(input: GateInput, edited: Edited[]): Fact[] {
  const byTest = grouped(edited, ({ path, line }) => `${path}:${line}`);
  const unasked = [...byTest.values()].filter((own) => !own.some((one) => isAskedFor(input, one)));
  return [...grouped(unasked.flat(), ({ path }) => path)].map(([path, own]) => {
    const texts = own.map(({ text }) => text);
    const digest = createHash("sha256").update(texts.join("\n")).digest("hex").slice(0, 16);
    const text = `In ${path} it ${listed(texts, 2)}, which the task does not name.`;
    return {
      kind: "tests",
      name: path,
      detail: `expected ${digest}`,
      floor: "yellow",
      text,
      path,
      line: own[0]?.line,
    };
  });
}

function resultFor(
  input: GateInput,
  { isWorthARound, ...proof }: Finding,
  plan?: Plan,
): GateResult {
  const { assignment, rules, earlier } = input;
  const edited = plan?.edited ?? [];
  const notes = {
    proof: proof satisfies Proof,
    editedExpectations: edited
      .slice(0, MAX_LISTED_EDITS)
      .map(({ path, text }) => `In ${path} it ${text}.`),
    notVerified: proof.verdict === "unproven" ? [`Unproven. ${proof.because}`] : [],
  };
  const because = proofWords(proof);
  const isOwed = proof.verdict === "unproven" && !needsNoTest(input) && !assignment.fixesTrunk;
  if (isOwed && isWorthARound && !earlier.isLastChance)
    return {
      kind: "failed",
      because,
      next: sections(`${because} ${ADVICE}`, bullets(survivorLines(proof))),
      ...notes,
    };

  const ballot: Fact = {
    kind: UNPROVEN_KIND,
    name: `#${assignment.id}`,
    detail: plan?.key,
    floor: "red",
    text: `"${assignment.title}" is unproven. ${proof.because}`,
  };
  const [first, ...rest] = [
    ...(isOwed && rules.tests.unproven === "ask" ? [ballot] : []),
    ...editFacts(input, edited),
  ];
  if (first) return { kind: "needsDecision", facts: [first, ...rest], ...notes };
  if (proof.verdict === "not-applicable")
    return { kind: "skipped", because: proof.because, ...notes };
  return { kind: "passed", examined: [because], ...notes };
}

export const proof: Gate<"proof"> = {
  name: "proof",
  async judge(input) {
    const files = sortFiles(await input.diff(), input.rules);
    const editsTests = files.tests.some(
      ({ path }) => languageNameOf(path) !== undefined || isSnapshot(path),
    );
    const excused = async (because: string): Promise<GateResult> =>
      resultFor(input, notApplicable(because), editsTests ? await planOf(input) : undefined);
    if (files.code.length === 0) return excused("It touches no code that runs.");
    if (testCommands(input.rules).length === 0 || !(await hasTests(input, files)))
      return excused("The project has no tests.");

    const plan = await planOf(input);
    if (plan.orders.all.length === 0) return excused("The checks are linters, and run no test.");
    const early = withoutRunning(plan);
    if (early) return resultFor(input, early, plan);
    const report = reportIn(input.results);
    return report
      ? resultFor(input, findingFrom(plan, report, input.isBugFix === true), plan)
      : askForTrial(plan);
  },
};
