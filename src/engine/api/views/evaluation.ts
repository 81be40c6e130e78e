// A project's latest evaluation, and what has really become of its changes.
import { join } from "node:path";
import { builtInDefinitions } from "../../../config/roles-and-workflows";
import { sumOfCosts } from "../../../core/capacity/cost";
import { routeFor } from "../../../core/capacity/own-routes";
import { testFileMatcher } from "../../../core/changes/test-files";
import { adviceFrom } from "../../../core/evaluation/advice";
import {
  builderFigures,
  resultsOf,
  reviewerFigures,
  wronglyLanded,
} from "../../../core/evaluation/figures";
import type { Evaluation } from "../../../core/evaluation/shape";
import { rateAmong } from "../../../core/rates";
import { unlessRefused } from "../../../core/refusal";
import type { Report } from "../../../core/report/shape";
import { DAY_MS } from "../../../core/time";
import { fixesBugs } from "../../../core/workflows/workflow";
import { languageNameOf } from "../../../code/source-tree";
import { patchBytes } from "../../../git/diffs";
import type { StoredEvaluation } from "../../../store/evaluations";
import type { Project } from "../../../store/projects";
import { type Lock, tryLock } from "../../../system/lock";
import type { GitContext, HomeContext } from "../../state/context";
import { definitionsOf, repositoryWithId, usableSettings } from "../../state/project-context";

const FIXED_AGAIN_WITHIN_MS = 14 * DAY_MS;

/** The process that runs the project's evaluation holds it. */
export function lockEvaluation(
  { home }: Pick<HomeContext, "home">,
  { uid }: Project,
  timeoutMs = 0,
): Lock | undefined {
  return tryLock(join(home.state, `evaluation-${uid}.lock`), timeoutMs);
}

export function evaluationState(
  context: Pick<HomeContext, "home" | "store">,
  projectId: number,
): Evaluation["state"] | undefined {
  const state = context.store.evaluations.stateOf(projectId);
  if (state !== "running" && state !== "stopping") return state;
  const lock = lockEvaluation(context, context.store.projects.get(projectId));
  if (!lock) return "running";
  // It may have ended since the first look.
  const latest = context.store.evaluations.stateOf(projectId);
  lock.release();
  // Its sessions outlive its process, and a stop is not over until they have ended.
  return latest === "running" || latest === "stopping" ? "interrupted" : latest;
}

/** The stored activity is progress while it runs, and its failure from when it begins to stop. */
function activityOf(stored: StoredEvaluation, state: Evaluation["state"]): string {
  if (state === "running") return stored.state === "stopping" ? "Stopping" : stored.activity;
  return stored.state === "running" ? "" : stored.activity;
}

export function evaluationOf(
  context: Pick<HomeContext, "home" | "store">,
  projectId: number,
): Evaluation | undefined {
  const state = evaluationState(context, projectId);
  const stored = context.store.evaluations.of(projectId);
  if (!stored || !state) return undefined;
  const { run } = stored;
  const { date, cases, leftOut, attempts, reviews, notTried, spotChecks } = run;
  // Two folders of roles may share a result.
  const paid = new Map([...attempts, ...reviews].map((one) => [one.key, one]));
  const [settings, { routes }] = [usableSettings(context), context.store.projects.get(projectId)];
  return {
    state,
    activity: activityOf(stored, state),
    date,
    builders: run.builders.map((one) => builderFigures(run, one)),
    reviewers: run.reviewers.map((one) => reviewerFigures(run, one)),
    wronglyLanded: wronglyLanded(attempts.filter(({ roles }) => roles === null)),
    cost: sumOfCosts([...paid.values(), ...notTried, ...spotChecks].map(({ cost }) => cost)),
    advice: adviceFrom(run),
    appliedRoutes: (routes ?? []).filter(
      ({ size }) => settings && routeFor(settings, routes, size).because,
    ),
    cases,
    leftOut,
    attempts,
    reviews,
    notTried,
    spotChecks,
  };
}

/** The diff of the attempt with that key, or else of the real commit. */
export async function evaluationPatch(
  context: GitContext,
  projectId: number,
  { commit, key }: { commit: string; key?: string },
): Promise<string> {
  if (key !== undefined) return context.store.evaluations.patch(projectId, key) ?? "";
  return (
    await patchBytes(repositoryWithId(context, projectId).git, `${commit}^`, commit)
  ).toString();
}

export type ReportContext = Pick<HomeContext, "installation" | "now" | "store">;

type Outcome = { model: string | null | undefined } & Record<
  "undone" | "vetoed" | "fixedAgain",
  boolean
>;

function outcomesSince(context: ReportContext, project: Project, sinceMs: number): Outcome[] {
  const { store, installation } = context;
  const { workflows } =
    unlessRefused(() => definitionsOf(context, project)) ?? builtInDefinitions(installation.dist);
  const isTest = testFileMatcher([]);
  const finished = store.footprints.landedSince(project.id, sinceMs).map(({ taskId, paths }) => ({
    task: store.tasks.get(taskId),
    code: paths.filter((path) => languageNameOf(path) && !isTest(path)),
  }));
  const landed = finished.filter(({ task }) => task.commit !== null && task.undoes === null);
  const fixes = landed.filter(({ task }) =>
    Object.values(workflows.get(task.workflow)?.phases ?? {}).some(fixesBugs),
  );
  return landed.map(({ task, code }) => {
    const vetoed = store.ballots.ofTask(task.id).some(({ state }) => state === "vetoed");
    const fixesIt = (fix: (typeof landed)[number]): boolean => {
      const afterMs = fix.task.changedAtMs - task.changedAtMs;
      return (
        afterMs > 0 &&
        afterMs <= FIXED_AGAIN_WITHIN_MS &&
        fix.code.some((path) => code.includes(path))
      );
    };
    return {
      model: store.sessions.ofTask(task.id).findLast(({ edits, role }) => edits && role)?.modelName,
      vetoed,
      undone: !vetoed && store.tasks.undoing(task.id) !== undefined,
      fixedAgain: fixes.some(fixesIt),
    };
  });
}

export function forecastsOf(
  context: ReportContext,
  project: Project,
  name: string,
  sinceMs: number,
): Report["forecasts"] {
  const run = context.store.evaluations.of(project.id)?.run;
  if (!run || run.attempts.length === 0) return [];
  const outcomes = outcomesSince(context, project, sinceMs);
  return run.builders
    .filter(({ roles }) => roles === null)
    .map((builder) => {
      const own = outcomes.filter(({ model }) => model === builder.model);
      return {
        project: name,
        model: builder.model,
        forecast: wronglyLanded(resultsOf(builder, run.attempts)),
        undone: rateAmong(own, ({ undone }) => undone),
        vetoed: rateAmong(own, ({ vetoed }) => vetoed),
        fixedAgain: rateAmong(own, ({ fixedAgain }) => fixedAgain),
        wrong: rateAmong(own, (one) => one.undone || one.vetoed || one.fixedAgain),
      };
    });
}
