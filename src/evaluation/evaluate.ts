// A whole evaluation: the cases, then each builder and reviewer on each, then the drills of the models.
import { entrantName } from "../core/evaluation/figures";
import type { Case, Evaluation, Run, Wanted } from "../core/evaluation/shape";
import { attemptWords } from "../core/evaluation/wording";
import { messageOf, obstacleText, Refusal } from "../core/refusal";
import { readyOrRefused } from "../drills/drill-context";
import { Scratch } from "../drills/scratch";
import { evaluationOf, lockEvaluation } from "../engine/api/views/evaluation";
import type { HomeContext } from "../engine/state/context";
import { dateOf } from "../engine/state/dates";
import { openProject, type ProjectContext, trunkTip } from "../engine/state/project-context";
import { presentAmong } from "../git/identity";
import { KeepAwake } from "../system/keep-awake";
import { attempt, attemptKey } from "./attempts";
import { findCases } from "./cases";
import { discard } from "./copy";
import { type Contestant, type Entrants, entrantsFor } from "./entrants";
import type { Job } from "./job";
import { review, reviewKey } from "./reviews";
import { spotCheck } from "./spot-checks";
import { stopAll } from "./stop";

const LOOK_FOR_STOP_EVERY_MS = 1000;
/** Another process holds the lock for an instant when it asks whether an evaluation runs. */
const LOCK_TIMEOUT_MS = 1000;

export type EvaluationOptions = Pick<Job, "signal" | "waits"> & {
  onActivity(activity: string): void;
  onNews?(text: string): void;
};

type Work = { key: string; label: string; run(job: Job): Promise<string> };

function workOn(theCase: Case, { builders, reviewers }: Entrants): Work[] {
  const labelOf = ({ entrant }: Contestant, verb: string): string =>
    `${entrantName(entrant)} ${verb} ${theCase.commit.slice(0, 7)}`;
  const attempts = builders.map((builder): Work => ({
    key: attemptKey(theCase, builder),
    label: labelOf(builder, "builds"),
    async run(job) {
      const result = await attempt(job, theCase, builder);
      if ("ending" in result) job.run.attempts.push(result);
      else job.run.notTried.push(result);
      return "ending" in result ? attemptWords(result) : `Not tried. ${result.because}`;
    },
  }));
  const changes = [{ ...theCase, fault: null }, ...(theCase.fault ? [theCase] : [])];
  const reviews = reviewers.flatMap((reviewer) =>
    changes.map((change): Work => ({
      key: reviewKey(change, reviewer),
      label: labelOf(reviewer, change.fault ? "reviews a fault in" : "reviews"),
      async run(job) {
        const result = await review(job, change, reviewer);
        if ("because" in result) job.run.notTried.push(result);
        else job.run.reviews.push(result);
        if ("because" in result) return `Not tried. ${result.because}`;
        if (result.isCaught) return "Caught";
        return result.isBlocked ? "Blocked" : "Approved";
      },
    })),
  );
  return [...attempts, ...reviews];
}

/** As many at once as the project lets checks run at once. The first error stops the others. */
async function runAll(job: Job, work: Work[], stop: AbortController): Promise<void> {
  const { settings, config } = job.operator;
  const waiting = [...work.entries()];
  const running = new Map<string, Promise<unknown>>();
  const lane = async (): Promise<void> => {
    for (let next = waiting.shift(); next; next = waiting.shift()) {
      const [at, one] = next;
      const lead = `${at + 1} of ${work.length}: ${one.label}`;
      // Two folders of roles may have the same reviewer, who is then asked once.
      const result = Promise.resolve(running.get(one.key)).then(() => {
        job.say(lead);
        return one.run({ ...job, say: (activity) => job.say(`${lead}. ${activity}`) });
      });
      running.set(one.key, result);
      job.report(`${lead}. ${await result}`);
    }
  };
  const lanes = Array.from(
    { length: Math.min(settings.concurrency, config.checkConcurrency) },
    lane,
  );
  await Promise.all(lanes.map((one) => one.catch((error: unknown) => stop.abort(error))));
  job.signal.throwIfAborted();
}

async function runParts(job: Job, entrants: Entrants, stop: AbortController): Promise<void> {
  const { operator, run } = job;
  await findCases(job);
  const work = run.cases.flatMap((one) => workOn(one, entrants));
  for (const key of Scratch.keptKeys(operator))
    if (!work.some((one) => one.key === key)) await discard(operator, Scratch.kept(operator, key));
  await runAll(job, work, stop);
  for (const drill of entrants.drills) {
    run.spotChecks.push(await spotCheck(job, drill));
    job.report();
  }
}

async function newRun(
  operator: ProjectContext,
  wanted: Wanted,
  { builders, reviewers }: Entrants,
): Promise<Run> {
  const { store, project, repository, settings } = operator;
  const last = store.evaluations.of(project.id);
  // One that was cut short keeps its cases, whatever has landed since.
  const unfinished =
    last && last.state !== "done" && last.run.cases.length > 0 ? [last.run.tip] : [];
  const [tip = readyOrRefused(await trunkTip(operator)).commit] = await presentAmong(
    repository.git,
    unfinished,
  );
  const namesOn = (size: keyof Run["routes"]): string[] =>
    settings.routing[size].map(({ name }) => name);
  return {
    wanted,
    tip,
    date: dateOf(operator.now()),
    routes: { small: namesOn("small"), medium: namesOn("medium"), large: namesOn("large") },
    builders: builders.map(({ entrant }) => entrant),
    reviewers: reviewers.map(({ entrant }) => entrant),
    cases: [],
    leftOut: [],
    attempts: [],
    reviews: [],
    notTried: [],
    spotChecks: [],
  };
}

/** Stops what is still at work, and throws `error` unless the operator asked for the stop. */
async function endEarly(
  operator: ProjectContext,
  run: Run,
  error: unknown,
  interruption: AbortSignal,
): Promise<void> {
  const [{ evaluations }, { id }] = [operator.store, operator.project];
  // Ctrl+C reaches git too, and the resulting failure is not the project's.
  const isCancelled = interruption.aborted || evaluations.stateOf(id) === "stopping";
  const failure = error instanceof Refusal ? obstacleText(error) : messageOf(error);
  const why = isCancelled ? "" : failure;
  // The error may be a session's failure to stop, and it is not "stopped" while one spends.
  evaluations.update(id, { state: "stopping", activity: why, run });
  await stopAll(operator, why);
  evaluations.update(id, { state: "stopped" });
  if (!isCancelled) throw error;
}

async function runLocked(
  operator: ProjectContext,
  wanted: Wanted,
  options: EvaluationOptions,
): Promise<void> {
  const [{ evaluations }, { id }] = [operator.store, operator.project];
  const entrants = entrantsFor(operator, wanted);
  const run = await newRun(operator, wanted, entrants);
  evaluations.replace({ id, state: "running", activity: "", run });
  operator.store.ledger.acceptUnknown("outsideTasks");
  const stop = new AbortController();
  const signal = AbortSignal.any([options.signal, stop.signal]);
  let said = "";
  const say = (activity: string): void => {
    if (activity === said || evaluations.stateOf(id) !== "running") return;
    evaluations.update(id, { activity: (said = activity) });
    options.onActivity(activity);
  };
  const report = (news?: string): void => {
    evaluations.update(id, { run });
    if (news !== undefined) options.onNews?.(news);
  };
  const timer = setInterval(() => {
    if (operator.store.isOpen() && evaluations.stateOf(id) === "stopping") stop.abort();
  }, LOOK_FOR_STOP_EVERY_MS);
  try {
    const job: Job = {
      operator,
      run,
      signal,
      atWork: new Set(),
      waits: options.waits,
      say,
      report,
    };
    await runParts(job, entrants, stop);
    evaluations.update(id, { state: "done", activity: "", run });
  } catch (error) {
    await endEarly(operator, run, error, options.signal);
  } finally {
    clearInterval(timer);
  }
}

/** Call it with the operator's consent to `costOfEvaluation`. What an earlier one has found is used again. */
export async function evaluate(
  home: HomeContext,
  projectId: number,
  wanted: Wanted,
  options: EvaluationOptions,
): Promise<Evaluation | undefined> {
  const operator = openProject(home, projectId);
  const lock = lockEvaluation(home, operator.project, LOCK_TIMEOUT_MS);
  if (!lock)
    throw new Refusal(
      "This project is being evaluated already.",
      'Show the last evaluation in the editor, and stop it there. Or run "millwright evaluate --last" or "millwright evaluate stop".',
    );
  const awake = new KeepAwake(home.env);
  awake.set(operator.settings.keepAwake);
  await runLocked(operator, wanted, options).finally(() => {
    awake.set(false);
    lock.release();
  });
  return evaluationOf(home, projectId);
}
