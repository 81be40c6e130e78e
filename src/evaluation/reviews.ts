// One reviewer's verdict on a real commit, or on the same with a fault in it.
import { canBuild } from "../config/channels";
import { sizes } from "../core/capacity/sizing";
import { type Case, type Miss, type Review, reviewSchema } from "../core/evaluation/shape";
import { update } from "../core/tasks/moves";
import type { GateRecord } from "../core/verdicts/evidence";
import { routes } from "../core/workflows/workflow";
import { fileTask } from "../engine/filing/tasks";
import { moveTask } from "../engine/state/transitions";
import { fetchCommit } from "../git/isolated";
import { keepWork } from "../git/work-refs";
import { digest } from "../system/fingerprint";
import { reasonOf } from "./attempts";
import type { Copy } from "./copy";
import { type Contestant, reviewUsd } from "./entrants";
import { changeOf } from "./history";
import { type Job, recalled, remember } from "./job";
import { costOf, inCopy, runTask, TASK_ID } from "./line";
import { forReview } from "./trees";

/** A finding may point at the statement or the function around the fault. */
const MAX_LINES_AWAY = 3;

/** The task starts at its first gates and ends there. A phase that lands would bring other gates with it. */
const WORKFLOW = {
  name: "review-alone",
  text: `description: One review
phases:
  build: { role: builder, gates: [review], then: finish }
  finish: { role: builder, then: land }
`,
};

/** `theCase.fault` is null for the sound change. */
export const reviewKey = ({ commit, fault }: Case, { print }: Contestant): string =>
  digest(["review", commit, fault, print]);

async function submit({ operator }: Job, copy: Copy, theCase: Case): Promise<void> {
  const { commit, title, body } = theCase;
  const real = await changeOf(operator.repository, commit);
  const work = await forReview(operator, real, theCase, copy.scratch.folder);
  const context = copy.open();
  await fetchCommit(context.repository, operator.repository, work.commit);
  const task = context.store.transaction(() => {
    const filed = fileTask(context, {
      title,
      body,
      workflow: WORKFLOW.name,
      budgetUsd: reviewUsd(operator),
    });
    const build = { work, builtAs: "large", report: { status: "done", summary: title } } as const;
    moveTask(context, filed, (now) =>
      update(now, { progress: { stage: "gates", rounds: 1 }, build }),
    );
    return filed;
  });
  await keepWork(context.repository.git, task, work.commit);
}

export async function review(
  job: Job,
  theCase: Case,
  reviewer: Contestant,
): Promise<Review | Miss> {
  const { commit, fault } = theCase;
  const { entrant } = reviewer;
  const key = reviewKey(theCase, reviewer);
  const known = recalled(job, key, reviewSchema);
  if (known) return { ...known, ...entrant };

  const { base } = await changeOf(job.operator.repository, commit);
  const own = routes.filter(
    (route) => canBuild(reviewer.model) || !sizes.some((size) => size === route),
  );
  const terms = { key, parent: base.commit, routes: own, onlyWorkflow: WORKFLOW, ...entrant };
  return inCopy(job, terms, async (copy) => {
    const { store } = copy.home;
    const verdict = (): GateRecord | undefined =>
      store.gateResults.ofTask(TASK_ID).find(({ gate }) => gate === "review");
    if (!store.tasks.find(TASK_ID)) await submit(job, copy, theCase);
    const { wait } = await runTask(job, copy, () => verdict() !== undefined);
    const common = { ...entrant, commit, cost: costOf(copy) };
    const { outcome, summary = reasonOf(wait), notes } = verdict() ?? {};
    const findings = notes?.findings ?? [];
    if (outcome !== "passed" && findings.length === 0)
      return { ...common, because: summary, isKept: false };
    const isCaught = findings.some(
      ({ path, line }) =>
        fault &&
        `/${path}`.endsWith(`/${fault.path}`) &&
        Math.abs(line - fault.line) <= MAX_LINES_AWAY,
    );
    const result = {
      ...common,
      key,
      isFaulty: fault !== null,
      isBlocked: findings.length > 0,
      isCaught,
    };
    remember(job, key, result);
    return result;
  });
}
