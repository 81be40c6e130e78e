// A bugfix's tests must fail on the old code and pass on the new.
import { addedLines, type FileDiff } from "../core/changes/diff";
import { testFileMatcher } from "../core/changes/test-files";
import { listed } from "../core/text";
import { failureFeedback, failureOutput, failureSummary } from "../core/verdicts/checks";
import type { Rules } from "../core/verdicts/rules";
import type { Gate, GateInput, GateResult } from "./gate";

const PERMISSION = "regression-test:none";
const WAY_OUT = `If no test can show this fault, escalate and ask for the permission ${PERMISSION}.`;

/** A linter that rejects the new test beside the old code says nothing about the fault. */
function testCommands({ tests, checks }: Rules): Record<string, string> {
  if (tests.run !== undefined) return { tests: tests.run };
  const named = Object.entries(checks).filter(([name]) => /test|spec/i.test(name));
  return named.length > 0 ? Object.fromEntries(named) : checks;
}

function addsInlineTest(file: FileDiff): boolean {
  const isMark = ({ text }: { text: string }): boolean => /^\s*#\[(\w+::)*test\b/.test(text);
  return file.path.endsWith(".rs") && addedLines(file).some(isMark);
}

function excuse({ assignment, rules }: GateInput): string | undefined {
  if (assignment.allow.some((entry) => /^regression-test:/i.test(entry)))
    return "The task needs no regression test, by permission.";
  if (assignment.fixesTrunk) return "Trunk was red, so its tests fail with or without a new one.";
  return Object.keys(testCommands(rules)).length === 0 ? "No command runs the tests." : undefined;
}

function failed(because: string, advice: string): GateResult {
  return { kind: "failed", because, next: `${because} ${advice}` };
}

function verdictOn(input: GateInput, tests: string[]): GateResult {
  const commands = testCommands(input.rules);
  const [onOld, onNew] = input.results.filter((result) => result.kind === "commands");
  if (!onOld)
    return { kind: "needsRuns", requests: [{ kind: "commands", commands, onlyPaths: tests }] };
  if (onOld.failure === null) {
    const because = `The tests in ${listed(tests)} pass on the old code too.`;
    return failed(because, `Write one that fails without your fix. ${WAY_OUT}`);
  }
  if (onOld.failure.couldNotRun || onOld.failure.check === null) {
    const because = `The tests could not run on the old code. ${failureSummary(onOld.failure)}`;
    return failed(because, `${WAY_OUT}\n\n${failureOutput(onOld.failure)}`);
  }
  // The checks have passed on the new code already; a command of its own has not.
  if (input.rules.tests.run !== undefined && !onNew)
    return { kind: "needsRuns", requests: [{ kind: "commands", commands }] };
  if (onNew?.failure)
    return failed("The tests fail on the new code too.", failureFeedback(onNew.failure));
  return { kind: "passed", examined: [listed(tests)] };
}

export const regressionTest: Gate<"regression-test"> = {
  name: "regression-test",
  async judge(input) {
    const because = excuse(input);
    if (because !== undefined) return { kind: "skipped", because };
    const diff = await input.diff();
    const isTest = testFileMatcher(input.rules.tests.paths);
    const own = diff.filter(({ path }) => isTest(path));
    const tests = own.filter(({ status }) => status !== "deleted").map(({ path }) => path);
    // Deletions stay out: a test that is missing could be what fails on the old code.
    if (tests.length > 0) return verdictOn(input, tests);
    if (diff.some(addsInlineTest))
      return {
        kind: "skipped",
        because: "Its test shares a file with the fix, so it cannot be run without it.",
      };
    return failed("The fix comes with no test.", `Add one that fails without it. ${WAY_OUT}`);
  },
};
