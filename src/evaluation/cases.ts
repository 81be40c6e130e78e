// Finds the commits whose tests fail before them and pass after, twice each. It calls no model.
import * as z from "zod";
import { classify } from "../core/capacity/sizing";
import { type Case, caseSchema } from "../core/evaluation/shape";
import { leftOutLines } from "../core/evaluation/wording";
import { pathMatcher } from "../core/paths";
import { Refusal } from "../core/refusal";
import type { Change } from "../core/tasks/task";
import { plural } from "../core/text";
import { subjectOf } from "../core/verdicts/checks";
import { scratchContext } from "../drills/drill-context";
import { Scratch } from "../drills/scratch";
import { checkSetupDigest, checkSubject, runChecks } from "../engine/runs/checks";
import type { Orders, Report, Trial } from "../gates/proof/orders";
import type { Plan } from "../gates/proof/plan";
import { testCommands } from "../gates/proof/test-commands";
import { lacksHistory } from "../git/isolated";
import { digest } from "../system/fingerprint";
import { allTests, type Bench, planFor, runTests, settled } from "./hidden-tests";
import { type Candidate, candidatesIn, taskOf } from "./history";
import { giveWay, type Job, recalled, remember } from "./job";
import { withoutItsTests } from "./trees";

/** So that a history whose checks no longer run is given up in reasonable time. */
const MAX_TRIES = { each: 5, least: 20 };
/** The prover's time is counted in runs of the tests. This gives it room for most faults. */
const TIME_FOR_FAULTS = 2;

/** A reason is kept only for its day, since the operator may mend the cause. */
const foundSchema = z.union([caseSchema, z.object({ because: z.string(), date: z.string() })]);

const passesBefore = ({ onOldCode }: Trial): boolean => onOldCode?.outcome === "passed";

/** A condition that is always true would stand out in a diff, so any other fault goes first. */
function survivorIn({ faults }: Plan, report: Report): Plan["faults"][number] | undefined {
  const outcomes = "obstacle" in report ? [] : report.faults;
  const survivors = faults.filter((one, at) => outcomes[at] === "survived" && !one.mayBeHarmless);
  return survivors.find(({ change }) => !/always \w+$/.test(change)) ?? survivors[0];
}

/** One that the commit's own tests miss. Or else one that they notice and the older tests miss. */
async function faultOf(
  bench: Bench,
  change: Change,
  plan: Plan,
  report: Trial,
  testsMs: number,
): Promise<Case["fault"]> {
  const missed = survivorIn(plan, report);
  if (missed) return { ...missed, withoutTests: false };
  const faults = plan.faults.filter((_, at) => /asserted|noticed/.test(report.faults[at] ?? ""));
  if (faults.length === 0) return null;
  const orders: Orders = { ...allTests(plan), faults, ownTests: [] };
  const older = await runTests(bench, await withoutItsTests(bench.context, change), orders, {
    testsMs,
  });
  const unseen = survivorIn({ ...plan, faults }, older);
  return unseen ? { ...unseen, withoutTests: true } : null;
}

async function caseFrom(bench: Bench, candidate: Candidate): Promise<Case | string> {
  const { context } = bench;
  const { change } = candidate;
  const task = await taskOf(context, candidate);
  if (typeof task === "string") return task;
  const plan = await planFor(context, change);
  if (!plan.orders.oldCode || plan.orders.all.length === 0) return "The checks run no test of its.";

  const { base } = change;
  const before = { tip: base, trunk: base.commit, purpose: base.commit, label: "its parent" };
  const { failure } = await settled(bench, () => runChecks(context, null, before));
  if (failure) return `${subjectOf(failure)} of today fails on its parent.`;
  const testsMs =
    context.store.checkRuns.testsMs(context.project.id, checkSubject(context, base.tree)) ?? 0;

  const first = await runTests(bench, change, allTests(plan, plan.orders.oldCode), { testsMs });
  if ("obstacle" in first) return "Its tests do not pass on it here, or not every time.";
  if (passesBefore(first)) return "Its tests pass without its code too.";
  const second = await runTests(bench, change, plan.orders, {
    testsMs: testsMs * TIME_FOR_FAULTS,
    salt: "again",
  });
  if ("obstacle" in second || passesBefore(second))
    return "Its tests gave another result when they were run again.";
  return caseSchema.parse({
    ...task,
    commit: change.commit,
    size: classify({ ...task, criteria: [] }, pathMatcher(context.config.riskyPaths)).size,
    passingTests: first.passed,
    fault: await faultOf(bench, change, plan, second, testsMs),
  });
}

async function search(job: Job, bench: Bench): Promise<void> {
  const { run, operator } = job;
  const { commits } = run.wanted;
  let triesLeft = Math.max(MAX_TRIES.least, commits * MAX_TRIES.each);
  for await (const candidate of candidatesIn(operator, run.tip)) {
    job.signal.throwIfAborted();
    if ("because" in candidate) {
      run.leftOut.push(candidate);
      continue;
    }
    const { commit } = candidate.change;
    const key = digest(["case", commit, checkSetupDigest(operator), operator.config.tests]);
    let found = recalled(job, key, foundSchema);
    if (!found || ("because" in found && found.date !== run.date)) {
      await giveWay(job);
      job.say(
        `Found ${run.cases.length} of ${plural(commits, "case")}. Trying ${commit.slice(0, 7)}`,
      );
      const tried = await caseFrom(bench, candidate).catch((error: unknown) => {
        if (error instanceof Refusal && !job.signal.aborted) return error.because;
        throw error;
      });
      found = typeof tried === "string" ? { because: tried, date: run.date } : tried;
      remember(job, key, found);
    }
    if ("because" in found) run.leftOut.push({ commit, because: found.because });
    else run.cases.push(found);
    job.report();
    if (run.cases.length === commits || --triesLeft === 0) return;
  }
}

/** Fills the run's `cases` and `leftOut`. Throws a refusal if there is no case. */
export async function findCases(job: Job): Promise<void> {
  const { operator, run, signal } = job;
  if (testCommands(operator.config).length === 0)
    throw new Refusal(
      "This project has no check, so nothing could tell a solved case.",
      "Name its test command in .millwright/config.yaml.",
    );
  if (await lacksHistory(operator.repository, run.tip))
    throw new Refusal(
      "This is a partial clone, and an attempt needs the files of past commits.",
      'Fetch them with "git fetch --refetch --no-filter", then evaluate again.',
    );
  job.say("Reading the history");
  const scratch = await Scratch.open(operator);
  await search(job, { context: scratchContext({ operator, scratch }), scratch, signal }).finally(
    () => scratch.close(),
  );
  if (run.cases.length > 0) return job.report(`Found ${plural(run.cases.length, "case")}.`);
  throw new Refusal(
    `No recent commit can be a case, so no model was called.\n${leftOutLines(run.leftOut).join("\n")}`,
    "A case is a commit that changes code and tests, and whose tests fail before it and pass after. Try again when trunk has some.",
  );
}
