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
import { ownFailingTest } from "../../core/verdicts/own-tests";
import { confirmedFailure, flakyFailures, hasPassed, MAX_RUNS } from "../../core/verdicts/reruns";
import type { Site } from "../site";
import { ready, type Step } from "../step";
import {
  type CheckRun,
  checkSubject,
  hasNoChecks,
  pastRuns,
  runOnceMore,
  trunkFault,
} from "./checks";

export type ChangeRun = CheckRun & {
  /** Null for a change that is meant to mend trunk, so that trunk's failure is no excuse. */
  withoutIt: Tip | null;
  diff: () => Promise<FileDiff[]>;
};

/** With a `wait`, the checks have no verdict on the change, and no builder could get one. */
export type Blame = CheckVerdict | { wait: Wait };

/** The first of these flaky failures that is in a test which the change wrote. */
export async function ownFlakyTest(
  site: Site,
  flaky: CheckFailure[],
  diff: ChangeRun["diff"],
): Promise<CheckFailure | undefined> {
  const isTest = testFileMatcher(site.config.tests.paths);
  for (const failure of flaky) {
    const path = ownFailingTest(failure.tail, await diff(), isTest);
    if (path === undefined) continue;
    const how = `failed and then passed on the same files, in a test of this change (${path}). That test is flaky.`;
    return { ...failure, how };
  }
  return undefined;
}

function tooFlaky(site: Site, failure: CheckFailure): Wait {
  return withRetry({
    because: `${subjectOf(failure)} is flaky, and did not pass twice in a row in ${MAX_RUNS} runs.`,
    next: "Mend the flaky test on trunk. Meanwhile it is tried again by itself.",
    detail: failureOutput(failure),
    wake: site.whenTrunkOrConfigChanges,
  });
}

/** The change is blamed if it fails twice, and trunk passes in between. */
export async function checkChange(
  site: Site,
  task: Task | null,
  run: ChangeRun,
): Promise<Step<Blame>> {
  if (hasNoChecks(site)) return ready({ failure: null });
  const runs = pastRuns(site, run.tip);
  const flakes = flakyFailures(runs);
  const own = await ownFlakyTest(site, flakes, run.diff);
  if (own) return ready({ failure: own });
  const [flaky] = flakes;
  if (hasPassed(runs)) return ready({ failure: null, flaky });

  const mine = runs.filter(({ purpose }) => purpose === run.purpose);
  const firstFailed = mine.find(({ failure }) => failure !== null);
  if (firstFailed && run.withoutIt) {
    const fault = await trunkFault(site, task, run.withoutIt, firstFailed.id);
    if (fault.kind !== "ready") return fault;
    if (fault.value) {
      // They say nothing of the change, which must not pass for flaky once trunk is mended.
      site.store.checkRuns.forgetFailures(
        site.project.id,
        checkSubject(site, run.tip.tree),
        run.purpose,
      );
      return ready({ wait: fault.value });
    }
  }
  if (flaky && mine.length >= MAX_RUNS) return ready({ wait: tooFlaky(site, flaky) });
  const failure = firstFailed && !flaky && confirmedFailure(runs);
  return failure
    ? ready({ failure })
    : runOnceMore(site, task, run, () => checkChange(site, task, run));
}
