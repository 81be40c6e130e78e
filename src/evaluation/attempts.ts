// One builder's attempt at a case: the project's own workflow, and then the hidden tests.
import { randomUUID } from "node:crypto";
import { sizes } from "../core/capacity/sizing";
import { type Attempt, attemptSchema, type Case, type Miss } from "../core/evaluation/shape";
import { Refusal } from "../core/refusal";
import type { Change, Task } from "../core/tasks/task";
import { clip, oneLine } from "../core/text";
import { looksLikeOutage } from "../core/verdicts/outages";
import { fileTask } from "../engine/filing/tasks";
import { withoutKnownSecrets } from "../engine/state/secrets";
import { pending, ready } from "../engine/state/step";
import { fileDiffs } from "../git/diffs";
import { fetchCommit } from "../git/isolated";
import { tipsOf } from "../git/repository";
import type { Store } from "../store/store";
import { digest } from "../system/fingerprint";
import type { Copy } from "./copy";
import type { Contestant } from "./entrants";
import { allTests, type Bench, planFor, runTests, settled } from "./hidden-tests";
import { changeOf } from "./history";
import { giveWay, type Job, recalled, remember } from "./job";
import { costOf, inCopy, runTask, TASK_ID } from "./line";
import { withHiddenTests } from "./trees";

const MAX_PATCH_CHARACTERS = 400_000;
/** Fewer tests than this share of the real commit's means that some were switched off. A few may stand in its code. */
const MIN_SHARE_OF_TESTS = 0.9;

export const attemptKey = ({ commit }: Case, { print }: Contestant): string =>
  digest(["attempt", commit, print]);

/** Call it only once the task has ended, since it brings the real commit into the copy. */
async function graderFor(
  job: Job,
  copy: Copy,
  real: Change,
  { passingTests }: Case,
): Promise<(work: Change | null) => Promise<boolean>> {
  const { store } = copy.home;
  await giveWay(job);
  store.projects.update(job.operator.project.id, { paused: false });
  const bench: Bench = { context: copy.open(), scratch: copy.scratch, signal: job.signal };
  await settled(bench, async () => (store.sessions.open().length > 0 ? pending : ready(null)));
  for (const { id } of store.worktrees.ofProject(bench.context.project.id))
    store.worktrees.update(id, { lease: null });
  await fetchCommit(bench.context.repository, job.operator.repository, real.commit);
  const orders = allTests(await planFor(job.operator, real));
  // An outage of an earlier evaluation must not be remembered.
  const salt = randomUUID();
  return async (work) => {
    if (!work || work.tree === real.base.tree) return false;
    const report = await runTests(bench, await withHiddenTests(bench.context, work, real), orders, {
      salt,
    });
    if (looksLikeOutage(report.setupTail ?? ""))
      throw new Refusal(
        "Set-up lost its connection, so the hidden tests could not run.",
        "Evaluate again, which goes on from here.",
      );
    return (
      !("obstacle" in report) && (report.passed ?? 0) >= (passingTests ?? 0) * MIN_SHARE_OF_TESTS
    );
  };
}

/** Null if it never reached the gates. */
async function firstRound(copy: Copy, { progress, build }: Task): Promise<Change | null> {
  if (progress.rounds <= 1 || !build.work) return build.work;
  const judged = copy.home.store.gateResults.ofTask(TASK_ID).findLast(({ round }) => round === 1);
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
  const known = recalled(job, key, attemptSchema);
  if (known) return { ...known, ...entrant };

  const real = await changeOf(job.operator.repository, commit);
  return inCopy(job, { key, parent: real.base.commit, routes: sizes, ...entrant }, async (copy) => {
    const { store } = copy.home;
    if (!store.tasks.find(TASK_ID))
      store.transaction(() => fileTask(copy.open(), { title, body, workflow: "feature" }));
    const task = await runTask(job, copy);
    const common = { ...entrant, commit, cost: costOf(copy) };
    const wasBuilt = store.sessions
      .ofTaskAndItems(TASK_ID)
      .some(({ edits, role }) => edits && role);
    if (!wasBuilt || task.wait?.wake.by === "files")
      return { ...common, because: reasonOf(task.wait) };

    job.say("Running the hidden tests");
    const { work } = task.build;
    const passes = await graderFor(job, copy, real, theCase);
    const result = {
      ...common,
      ...endingOf(task),
      key,
      isSolved: await passes(work),
      isSolvedInFirstRound: await passes(await firstRound(copy, task)),
      rounds: task.progress.rounds,
      timeMs: timeOf(store),
    };
    const diff = work ? await fileDiffs(copy.open().repository, work) : [];
    const patch = withoutKnownSecrets(job.operator, diff.map((file) => file.patch).join("\n"));
    remember(job, key, result, clip(patch, MAX_PATCH_CHARACTERS));
    return result;
  });
}
