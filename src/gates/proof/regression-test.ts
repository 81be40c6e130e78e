// A bugfix must have a test that fails on the old code, however many rounds that takes.
import { isDependencyFile } from "../../core/changes/dependency-files";
import { listed } from "../../core/text";
import type { Gate, GateInput, GateResult } from "../gate";
import { countsOf, evidenceIn } from "./evidence";
import { sortFiles } from "./files";
import type { Report } from "./orders";
import { testCommands } from "./test-commands";
import { askForTrial, needsNoTest, NO_TEST_PERMISSION, planOf, reportIn } from "./trial";

const WAY_OUT = `If no test can show this fault, escalate and ask for the permission ${NO_TEST_PERMISSION}.`;

function excuse(input: GateInput): string | undefined {
  if (needsNoTest(input)) return "The task needs no regression test, by permission.";
  if (input.assignment.fixesTrunk)
    return "Trunk was red, so its tests fail with or without a new one.";
  return testCommands(input.rules).length === 0 ? "No command runs the tests." : undefined;
}

function failed(because: string, advice: string): GateResult {
  return { kind: "failed", because, next: `${because} ${advice}` };
}

const skipped = (because: string): GateResult => ({ kind: "skipped", because });

async function verdictOn(input: GateInput, report: Report, tests: string): Promise<GateResult> {
  if ("obstacle" in report) {
    // The checks have passed on the new code already; a command of its own has not.
    if (report.failsOnChange && input.rules.tests.run !== undefined)
      return failed("The tests fail on the new code too.", `${WAY_OUT}\n\n${report.obstacle}`);
    return skipped("Its tests passed in the checks, and could not be run again.");
  }
  const diff = await input.diff();
  const isInPackages =
    sortFiles(diff, input.rules).code.length === 0 &&
    diff.some(({ path }) => isDependencyFile(path));
  if (report.onOldCode?.outcome === "passed" && isInPackages)
    return skipped("The fix is in a manifest or a package, which the old code is given too.");
  const old = report.onOldCode;
  if (old === null || old.outcome === "passed")
    return failed(
      `The tests in ${tests} pass on the old code too.`,
      `Write one that fails without your fix. ${WAY_OUT}`,
    );
  const neverRan = old.outcome === "failed" && (old.cause === "load" || old.cause === "missing");
  if (neverRan && countsOf(report).tried > 0 && !evidenceIn(report))
    return failed(
      "On the old code the tests only fail to load.",
      `Write one that shows the fault through code that trunk has. ${WAY_OUT}`,
    );
  return { kind: "passed", examined: [tests] };
}

export const regressionTest: Gate<"regression-test"> = {
  name: "regression-test",
  async judge(input) {
    const because = excuse(input);
    if (because !== undefined) return skipped(because);
    const { tests, code } = sortFiles(await input.diff(), input.rules);
    const plan = tests.length + code.length > 0 ? await planOf(input) : undefined;
    if (!plan?.testFiles.length)
      return failed("The fix comes with no test.", `Add one that fails without it. ${WAY_OUT}`);
    const report = reportIn(input.results);
    return report ? verdictOn(input, report, listed(plan.testFiles)) : askForTrial(plan);
  },
};
