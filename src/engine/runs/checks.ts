// The project's checks on one tree, and what it means when they fail on trunk.
import type { Task, Tip } from "../../core/tasks/task";
import type { Wait } from "../../core/tasks/wait";
import {
  type CheckFailure,
  type CheckVerdict,
  failureOutput,
  failureSummary,
} from "../../core/verdicts/checks";
import { grantsOf } from "../../sessions/access/host";
import { TRUNK_PURPOSE } from "../../store/check-runs";
import { digest } from "../../system/fingerprint";
import type { Site } from "../site";
import { ready, type Step } from "../step";
import { type CleanRun, runClean } from "./clean-run";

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

export async function runChecks(
  site: Site,
  task: Task | null,
  run: CheckRun,
): Promise<Step<CheckVerdict>> {
  const commands = site.config.checks;
  if (Object.keys(commands).length === 0) return ready({ failure: null });
  return runClean(site, task, checkSubject(site, run.tip.tree), { ...run, commands });
}

function trunkWait(site: Site, failure: CheckFailure): Wait {
  const common = {
    wake: site.whenTrunkOrConfigChanges,
    detail: failureOutput(failure),
    topic: "trunk" as const,
  };
  if (failure.couldNotRun || failure.check === null) {
    return {
      because: `The checks cannot run here, even on trunk (${site.trunk}). ${failureSummary(failure)}`,
      next: "Install what is missing, or correct the config, then retry.",
      ...common,
    };
  }
  return {
    because: `Trunk (${site.trunk}) is already red, through no fault of this task. ${failureSummary(failure)}`,
    next: `Commit a fix to ${site.trunk}, mark a task as the one that fixes trunk, or correct the check in the config.`,
    ...common,
  };
}

/** Checks a trunk commit by itself. Gives the wait that tasks get while it fails, or null. */
export async function trunkFault(
  site: Site,
  task: Task | null,
  tip: Tip,
): Promise<Step<Wait | null>> {
  const verdict = await runChecks(site, task, {
    tip,
    trunk: tip.commit,
    purpose: TRUNK_PURPOSE,
    label: site.trunk,
  });
  if (verdict.kind !== "ready") return verdict;
  const { failure } = verdict.value;
  const verifiedRecipe = failure ? null : recipeOf(site);
  if (verifiedRecipe !== site.project.verifiedRecipe) {
    site.store.projects.update(site.project.id, { verifiedRecipe });
  }
  return ready(failure && trunkWait(site, failure));
}
