// One builder's attempt at a case: the project's own workflow, and then the hidden tests.
import { randomUUID } from "node:crypto";
import { sizes } from "../core/capacity/sizing";
import { type Attempt, attemptSchema, type Case, type Miss } from "../core/evaluation/shape";
import type { Change, Task } from "../core/tasks/task";
import { clip, oneLine } from "../core/text";
import { looksLikeFailedDownload, looksLikeOutage } from "../core/verdicts/outages";
import { fileTask } from "../engine/filing/tasks";
import { withoutKnownSecrets } from "../engine/state/secrets";
import { pending, ready } from "../engine/state/step";
import { fileDiffs } from "../git/diffs";
import { fetchCommit } from "../git/isolated";
import { tipsOf } from "../git/repository";
import { grantsOf } from "../sessions/access/host";
import type { Store } from "../store/store";
import { digest } from "../system/fingerprint";
import { type Copy, releaseWorktrees } from "./copy";
import type { Contestant } from "./entrants";
import { allTests, type Bench, planFor, runTests, settled } from "./hidden-tests";
import { changeOf } from "./history";
import { giveWay, type Job, recalled, remember } from "./job";
import { costOf, hadMishap, inCopy, isOutOfMoney, runTask, TASK_ID } from "./line";
import { withHiddenTests } from "./trees";

const MAX_PATCH_CHARACTERS = 400_000;
/** Fewer tests than this share of the real commit's means that some were switched off. A few may stand in its code. */
const MIN_SHARE_OF_TESTS = 0.9;

export const attemptKey = ({ commit }: Case, { print }: Contestant): string =>
  digest(["attempt", commit, print]);

/** Call it only once the task has ended, since it brings the real commit into the copy. An outage gives no verdict. */
async function graderFor(
  job: Job,
  copy: Copy,
  real: Change,
  { passingTests }: Case,
): Promise<(work: Change | null) => Promise<boolean | undefined>> {
  const { store } = copy.home;
  await giveWay(job);
  store.projects.update(job.operator.project.id, { paused: false });
  const bench: Bench = { context: copy.open(), scratch: copy.scratch, signal: job.signal };
  await settled(bench, async () => (store.sessions.open().length > 0 ? pending : ready(null)));
  releaseWorktrees(store);
  await fetchCommit(bench.context.repository, job.operator.repository, real.commit);
  const orders = allTests(await planFor(job.operator, real));
  // An outage of an earlier evaluation must not be remembered.
  const salt = randomUUID();
  return async (work) => {
    if (!work || work.tree === real.base.tree) return false;
    const report = await runTests(bench, await withHiddenTests(bench.context, work, real), orders, {
      salt,
    });
    if (
      "obstacle" in report &&
      (looksLikeOutage(report.setupTail ?? "") || looksLikeFailedDownload(report.obstacle))
    )
      return undefined;
    return (
      !("obstacle" in report) && (report.passed ?? 0) >= (passingTests ?? 0) * MIN_SHARE_OF_TESTS
    );
  };
}

/** The rounds in which a builder was at work. A workflow may plan before them. */
function roundsOf(store: Store): number[] {
  const sessions = store.sessions.ofTask(TASK_ID).filter(({ edits, role }) => edits && role);
  return [...new Set(sessions.map(({ round }) => round))];
}

/** Null if it never reached the gates. */
async function firstRound(copy: Copy, { build }: Task): Promise<Change | null> {
  const { store } = copy.home;
  const [first, ...later] = roundsOf(store);
  if (later.length === 0 || !build.work) return build.work;
  const judged = store.gateResults.ofTask(TASK_ID).findLast(({ round }) => round === first);
  if (!judged) return null;
  const [tip] = await tipsOf(copy.open().repository.git, [judged.candidate.split(" ")[0] ?? ""]);
  return { ...tip, base: build.work.base };
}

function endingOf({ state, wait }: Task): Pick<Attempt, "ending" | "because"> {
  if (state === "landing") return { ending: "landed", because: null };
  const isQuestion = wait?.wake.by === "ballot" && wait.topic !== "stopped";
  return { ending: isQuestion ? "asked" : "stopped", because: reasonOf(wait) };
}

export const reasonOf = (wait: Task["wait"]): string =>
  clip(oneLine(wait?.because ?? "It ended with nothing to land."), 300);

/** Without its waits. */
function timeOf(store: Store): number {
  const sessions = store.sessions.ofTaskAndItems(TASK_ID);
  return sessions.reduce(
    (sum, { startedAtMs, endedAtMs }) => sum + (endedAtMs ?? startedAtMs) - startedAtMs,
    0,
  );
}

export async function attempt(
  job: Job,
  theCase: Case,
  builder: Contestant,
): Promise<Attempt | Miss> {
  const { commit, title, body } = theCase;
  const { entrant } = builder;
  const key = attemptKey(theCase, builder);
  // One that a budget or a denial has stopped stands only while those stay as they are.
  const { taskUsd, streamUsd } = job.operator.settings.budget;
  const limitedKey = digest([key, taskUsd, streamUsd, grantsOf(job.operator)]);
  const known = recalled(job, key, attemptSchema) ?? recalled(job, limitedKey, attemptSchema);
  if (known) return { ...known, ...entrant };

  const real = await changeOf(job.operator.repository, commit);
  return inCopy(job, { key, parent: real.base.commit, routes: sizes, ...entrant }, async (copy) => {
    const { store } = copy.home;
    if (!store.tasks.find(TASK_ID))
      store.transaction(() => fileTask(copy.open(), { title, body, workflow: "feature" }));
    const task = await runTask(job, copy);
    const common = { ...entrant, commit, cost: costOf(copy) };
    const rounds = roundsOf(store).length;
    if (rounds === 0 || hadMishap(task))
      return { ...common, because: reasonOf(task.wait), isKept: rounds > 0 };

    job.say("Running the hidden tests");
    const { work } = task.build;
    const passes = await graderFor(job, copy, real, theCase);
    const isSolved = await passes(work);
    const isSolvedInFirstRound = await passes(await firstRound(copy, task));
    if (isSolved === undefined || isSolvedInFirstRound === undefined)
      return { ...common, because: "The hidden tests lost their connection.", isKept: true };
    const result = {
      ...common,
      ...endingOf(task),
      key: isOutOfMoney(task) || task.wait?.topic === "access" ? limitedKey : key,
      isSolved,
      isSolvedInFirstRound,
      rounds,
      timeMs: timeOf(store),
    };
    const diff = work ? await fileDiffs(copy.open().repository, work) : [];
    const patch = withoutKnownSecrets(job.operator, diff.map((file) => file.patch).join("\n"));
    remember(job, result.key, result, clip(patch, MAX_PATCH_CHARACTERS));
    return result;
  });
}
