// The project's checks on one tree, and what it means when they fail on trunk.
import type { Task, Tip } from "../../core/tasks/task";
import { type Wait, withRetry } from "../../core/tasks/wait";
import { isRetryDue } from "../../core/time";
import { type CheckFailure, type CheckVerdict, failureOutput, failureSummary, flakyDebt } from "../../core/verdicts/checks";
import { confirmedFailure, hasPassed, nextTrunkRunAtMs, type PastRun } from "../../core/verdicts/reruns";
import { grantsOf } from "../../sessions/access/host";
import { TRUNK_PURPOSE } from "../../store/check-runs";
import { digest } from "../../system/fingerprint";
import type { Site } from "../state/project-context";
import { ready, type Step } from "../state/step";
import { runAfresh } from "./clean-run";
import type { CleanRun } from "../executors/executor";

export type CheckRun = Pick<CleanRun, "tip" | "trunk" | "purpose" | "label">;

/** All that decides a verdict besides the tree. */
export function recipeOf(site: Site): string {
  const { setup, setupInputs, checks, env, copy, checkTimeout } = site.config;
  const { executor } = site.settings;
  return digest([
    setup,
    setupInputs,
    checks,
    env,
    copy,
    checkTimeout,
    site.settings.sandbox.mode,
    grantsOf(site),
    // Workers have their own tools, so a pass here says nothing of one there.
    ...(executor ? [executor.address, executor.namespace, executor.taskQueue] : []),
  ]);
}

export function checkSubject(site: Site, tree: string): string {
  return `${tree} ${recipeOf(site)}`;
}

export function hasNoChecks({ config }: Site): boolean {
  return Object.keys(config.checks).length === 0;
}

export function pastRuns(site: Site, { tree }: Tip): PastRun[] {
  return site.store.checkRuns.of(site.project.id, checkSubject(site, tree));
}

/** Its result goes on record, where `decideAgain` finds it. */
export async function runOnceMore<T>(
  site: Site,
  task: Task | null,
  run: CheckRun,
  decideAgain: () => Promise<Step<T>>,
): Promise<Step<T>> {
  const subject = checkSubject(site, run.tip.tree);
  const ended = await runAfresh(site, task, subject, { ...run, commands: site.config.checks });
  return ended.kind === "ready" ? decideAgain() : ended;
}

/** The first failure is the verdict. A pass is good for anyone who asks about the same tree. */
export async function runChecks(
  site: Site,
  task: Task | null,
  run: CheckRun,
): Promise<Step<CheckVerdict>> {
  const runs = pastRuns(site, run.tip);
  if (hasNoChecks(site) || hasPassed(runs)) return ready({ failure: null });
  const last = runs.at(-1);
  if (last?.failure && last.purpose === run.purpose) return ready({ failure: last.failure });
  return runOnceMore(site, task, run, () => runChecks(site, task, run));
}

function trunkWait(site: Site, failure: CheckFailure, retryAtMs: number): Wait {
  const common = {
    wake: site.whenTrunkOrConfigChanges,
    detail: failureOutput(failure),
    topic: "trunk" as const,
    retryAtMs,
  };
  if (failure.couldNotRun || failure.check === null) {
    return withRetry({
      because: `The checks cannot run here, even on trunk (${site.trunk}). ${failureSummary(failure)}`,
      next: "Install what is missing, or correct the config, then retry.",
      ...common,
    });
  }
  return withRetry({
    because: `Trunk (${site.trunk}) is already red, through no fault of this task. ${failureSummary(failure)}`,
    next: `Commit a fix to ${site.trunk}, mark a task as the one that fixes trunk, or correct the check in the config. If a service is down, it goes on by itself once that is back.`,
    ...common,
  });
}

function noteVerified(site: Site, verifiedRecipe: string | null): void {
  if (verifiedRecipe !== site.project.verifiedRecipe)
    site.store.projects.update(site.project.id, { verifiedRecipe });
}

/** One failure between passes. A longer spell was an outage. */
function noteFlakyTrunk(site: Site, runs: PastRun[]): void {
  const before = runs.slice(0, -1);
  const failure = before.at(-1)?.failure;
  if (!failure || confirmedFailure(before)) return;
  const place = { projectId: site.project.id, fromTask: null, atMs: site.now() };
  site.store.backlog.add({ ...place, kind: "debt", ...flakyDebt(failure) });
}

/**
 * Checks a trunk commit by itself. Gives the wait that tasks get while it fails, or null. A pass
 * counts only if it came after the run with the id `afterRun`.
 */
export async function trunkFault(
  site: Site,
  task: Task | null,
  tip: Tip,
  afterRun = 0,
): Promise<Step<Wait | null>> {
  const runs = pastRuns(site, tip);
  const last = runs.at(-1);
  if (hasNoChecks(site) || (last?.failure === null && last.id > afterRun)) {
    noteVerified(site, recipeOf(site));
    noteFlakyTrunk(site, runs);
    return ready(null);
  }
  const failure = last?.purpose === TRUNK_PURPOSE && confirmedFailure(runs);
  const retryAtMs = nextTrunkRunAtMs(runs);
  if (!failure || isRetryDue(retryAtMs, site.now())) {
    const run = { tip, trunk: tip.commit, purpose: TRUNK_PURPOSE, label: site.trunk };
    return runOnceMore(site, task, run, () => trunkFault(site, task, tip, afterRun));
  }
  noteVerified(site, null);
  return ready(trunkWait(site, failure, retryAtMs));
}
