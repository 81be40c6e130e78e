// Runs the checks until it is clear whether a failure is the change's, trunk's, or a flaky check's.
import type { FileDiff } from "../../core/changes/diff";
import { testFileMatcher } from "../../core/changes/test-files";
import type { Task, Tip } from "../../core/tasks/task";
import { type Wait, withRetry } from "../../core/tasks/wait";
import {
  type CheckFailure,
  type CheckVerdict,
  failureOutput,
  subjectOf,
} from "../../core/verdicts/checks";
import { looksLikeOutage } from "../../core/verdicts/outages";
import { ownFailingTest } from "../../core/verdicts/own-tests";
import { confirmedFailure, flakyFailures, hasPassed, MAX_RUNS } from "../../core/verdicts/reruns";
import type { ProjectContext } from "../state/project-context";
import { ready, type Step } from "../state/step";
import { outageWait } from "../worktrees/outages";
import { type CheckRun, hasNoChecks, pastRuns, runChecks, runOnceMore, checkTrunk } from "./checks";

export type ChangeRun = CheckRun & {
  /** Null for a change that is meant to mend trunk, so that trunk's failure is no excuse. */
  withoutIt: Tip | null;
  diff: () => Promise<FileDiff[]>;
};

/** A `wait` means that the checks gave no verdict, and that no builder could fix that. */
export type Blame = CheckVerdict | { wait: Wait };

/** The first of these flaky failures that is in a test which the change wrote. */
export async function ownFlakyTest(
  context: Pick<ProjectContext, "config">,
  flaky: CheckFailure[],
  diff: ChangeRun["diff"],
): Promise<CheckFailure | undefined> {
  const isTest = testFileMatcher(context.config.tests.paths);
  for (const failure of flaky) {
    const path = ownFailingTest(failure.tail, await diff(), isTest);
    if (path === undefined) continue;
    const how = `failed and then passed on the same files, in a test of this change (${path}). That test is flaky.`;
    return { ...failure, how };
  }
  return undefined;
}

function tooFlaky(
  context: Pick<ProjectContext, "whenTrunkOrConfigChanges">,
  failure: CheckFailure,
): Wait {
  return withRetry({
    because: `${subjectOf(failure)} is flaky, and did not pass twice in a row in ${MAX_RUNS} runs.`,
    next: "Mend the flaky test on trunk. Meanwhile it is tried again by itself.",
    detail: failureOutput(failure),
    wake: context.whenTrunkOrConfigChanges,
  });
}

/** The change is blamed if it fails twice, and trunk passes in between. */
export async function checkChange(
  context: ProjectContext,
  task: Task | null,
  run: ChangeRun,
): Promise<Step<Blame>> {
  if (hasNoChecks(context)) return ready({ failure: null });
  const runs = pastRuns(context, run.tip);
  const mine = runs.filter(({ purpose }) => purpose === run.purpose);
  // A builder that leaves its flaky test as it is gets it back, until the operator retries.
  const counted = task?.counters.failedRounds === 0 ? mine : runs;
  const own = await ownFlakyTest(context, flakyFailures(counted), run.diff);
  if (own) return ready({ failure: own });
  const [flaky] = flakyFailures(runs);
  if (hasPassed(runs)) return ready({ failure: null, flaky });

  const firstFailed = mine.find(({ failure }) => failure !== null);
  if (firstFailed && run.withoutIt) {
    const fault = await checkTrunk(context, task, run.withoutIt, firstFailed.id);
    if (fault.kind !== "ready") return fault;
    if (fault.value) {
      // Forgotten, or the change would look flaky once trunk is fixed.
      context.store.checkRuns.forgetFailures(context.project.id, run.purpose);
      return ready({ wait: fault.value });
    }
  }
  if (flaky && mine.length >= MAX_RUNS) return ready({ wait: tooFlaky(context, flaky) });
  const failure = firstFailed && !flaky && confirmedFailure(runs);
  return failure
    ? ready({ failure })
    : runOnceMore(context, task, run, () => checkChange(context, task, run));
}

/**
 * For commands that may well fail on trunk, as a task's own criteria do. Trunk excuses the change only
 * if both have lost a connection.
 */
export async function checkWithCommands(
  project: ProjectContext,
  task: Task,
  commands: Record<string, string>,
  run: ChangeRun & { withoutIt: Tip },
): Promise<Step<Blame>> {
  const context = { ...project, config: { ...project.config, checks: commands } };
  const blame = await checkChange(context, task, { ...run, withoutIt: null });
  const failure = blame.kind === "ready" && "failure" in blame.value && blame.value.failure;
  if (!failure || !looksLikeOutage(failure.tail)) return blame;
  const trunkRun = { ...run, tip: run.withoutIt, label: context.trunk };
  const onTrunk = await runChecks(context, task, trunkRun);
  if (onTrunk.kind !== "ready") return onTrunk;
  if (!looksLikeOutage(onTrunk.value.failure?.tail ?? "")) return blame;
  context.store.checkRuns.forgetFailures(context.project.id, run.purpose);
  return ready({ wait: outageWait(context, failure) });
}
