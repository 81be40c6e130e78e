// The project's checks on one tree, and what it means when they fail on trunk.
import { configFile } from "../../config/project-config";
import { placeOf } from "../../config/yaml-file";
import { unlessRefused } from "../../core/refusal";
import type { Task, Tip } from "../../core/tasks/task";
import { type Wait, withRetry } from "../../core/tasks/wait";
import { isRetryDue } from "../../core/time";
import {
  type CheckFailure,
  type CheckVerdict,
  failureOutput,
  failureSummary,
  flakyDebt,
} from "../../core/verdicts/checks";
import { namesNothing } from "../../core/verdicts/mistyped";
import {
  confirmedFailure,
  hasPassed,
  nextTrunkRunAtMs,
  type PastRun,
} from "../../core/verdicts/reruns";
import { grantsOf } from "../../sessions/access/host";
import { pinnedFolders } from "../../sessions/pinned-versions";
import { TRUNK_PURPOSE } from "../../store/check-runs";
import { digest } from "../../system/fingerprint";
import type { CleanRun } from "../executors/executor";
import type { ProjectContext } from "../state/project-context";
import { ready, type Step } from "../state/step";
import { checkoutDifferences } from "../worktrees/checkout-differences";
import { runAfresh } from "./clean-run";

export type CheckRun = Pick<CleanRun, "tip" | "trunk" | "purpose" | "label">;

/** All that decides a verdict besides the tree. */
export function checkSetupDigest(context: ProjectContext): string {
  const { setup, setupInputs, checks, env, copy, services, checkTimeout } = context.config;
  const { executor } = context.settings;
  return digest([
    setup,
    setupInputs,
    checks,
    env,
    copy,
    checkTimeout,
    context.settings.sandbox.mode,
    grantsOf(context),
    ...services,
    ...pinnedFolders(context),
    // Workers have their own tools, so a pass here says nothing of one there.
    ...(executor ? [executor.address, executor.namespace, executor.taskQueue] : []),
  ]);
}

export function checkSubject(context: ProjectContext, tree: string): string {
  return `${tree} ${checkSetupDigest(context)}`;
}

export function hasNoChecks({ config }: Pick<ProjectContext, "config">): boolean {
  return Object.keys(config.checks).length === 0;
}

export function pastRuns(context: ProjectContext, { tree }: Tip): PastRun[] {
  return context.store.checkRuns.of(context.project.id, checkSubject(context, tree));
}

/** Its result goes on record, where `decideAgain` finds it. */
export async function runOnceMore<T>(
  context: ProjectContext,
  task: Task | null,
  run: CheckRun,
  decideAgain: () => Promise<Step<T>>,
): Promise<Step<T>> {
  const subject = checkSubject(context, run.tip.tree);
  const ended = await runAfresh(context, task, subject, {
    ...run,
    commands: context.config.checks,
  });
  return ended.kind === "ready" ? decideAgain() : ended;
}

/** The first failure is the verdict. A pass is good for anyone who asks about the same tree. */
export async function runChecks(
  context: ProjectContext,
  task: Task | null,
  run: CheckRun,
): Promise<Step<CheckVerdict>> {
  const runs = pastRuns(context, run.tip);
  if (hasNoChecks(context) || hasPassed(runs)) return ready({ failure: null });
  const last = runs.at(-1);
  if (last?.failure && last.purpose === run.purpose) return ready({ failure: last.failure });
  return runOnceMore(context, task, run, () => runChecks(context, task, run));
}

/** Trunk is called red only if nothing shows why the checks might pass in the operator's checkout. */
async function trunkWait(
  context: ProjectContext,
  failure: CheckFailure,
  retryAtMs: number,
): Promise<Wait> {
  const common = {
    wake: context.whenTrunkOrConfigChanges,
    detail: failureOutput(failure),
    topic: "trunk" as const,
    retryAtMs,
  };
  const differences = (await checkoutDifferences(context, failure)).text;
  const isMistyped = failure.couldNotRun || namesNothing(failureOutput(failure));
  if (isMistyped || failure.check === null) {
    const key = failure.check === null ? ["setup"] : ["checks", failure.check];
    const place = isMistyped && unlessRefused(() => placeOf(configFile(context.project.root), key));
    return withRetry({
      because:
        `The checks cannot run here, even on trunk (${context.trunk}). ${failureSummary(failure)} ${differences}`.trim(),
      next: "Install what is missing, or correct the config, then retry.",
      ...common,
      ...(place && { place }),
    });
  }
  if (differences) {
    return withRetry({
      because: `The checks fail on a clean checkout of trunk (${context.trunk}), through no fault of this task. ${failureSummary(failure)} ${differences}`,
      next: `If they pass in your checkout, commit what they need, or set the project up again to have it copied. A variable goes under "env" in the config. If not, commit a fix to ${context.trunk}, or mark a task as the one that fixes trunk.`,
      ...common,
    });
  }
  return withRetry({
    because: `Trunk (${context.trunk}) is already red, through no fault of this task. ${failureSummary(failure)}`,
    next: `Commit a fix to ${context.trunk}, mark a task as the one that fixes trunk, or correct the check in the config. If a service is down, it goes on by itself once that is back.`,
    ...common,
  });
}

function noteVerified(
  context: Pick<ProjectContext, "project" | "store">,
  verifiedSetup: string | null,
): void {
  if (verifiedSetup !== context.project.verifiedSetup)
    context.store.projects.update(context.project.id, { verifiedSetup });
}

/** Files a debt if trunk failed once between passes. Several failures in a row are an outage. */
function noteFlakyTrunk(
  context: Pick<ProjectContext, "now" | "project" | "store">,
  runs: PastRun[],
): void {
  const before = runs.slice(0, -1);
  const failure = before.at(-1)?.failure;
  if (!failure || confirmedFailure(before)) return;
  const place = { projectId: context.project.id, fromTask: null, atMs: context.now() };
  context.store.backlog.add({ ...place, kind: "debt", ...flakyDebt(failure) });
}

/**
 * Checks a trunk commit by itself. Gives the wait that tasks get while it fails, or null. A pass
 * counts only if it came after the run with the id `afterRun`.
 */
export async function checkTrunk(
  context: ProjectContext,
  task: Task | null,
  tip: Tip,
  afterRun = 0,
): Promise<Step<Wait | null>> {
  const runs = pastRuns(context, tip);
  const last = runs.at(-1);
  if (hasNoChecks(context) || (last?.failure === null && last.id > afterRun)) {
    noteVerified(context, checkSetupDigest(context));
    noteFlakyTrunk(context, runs);
    return ready(null);
  }
  const failure = last?.purpose === TRUNK_PURPOSE && confirmedFailure(runs);
  const retryAtMs = nextTrunkRunAtMs(runs);
  if (!failure || isRetryDue(retryAtMs, context.now())) {
    const run = { tip, trunk: tip.commit, purpose: TRUNK_PURPOSE, label: context.trunk };
    return runOnceMore(context, task, run, () => checkTrunk(context, task, tip, afterRun));
  }
  noteVerified(context, null);
  return ready(await trunkWait(context, failure, retryAtMs));
}
