// Runs the project's checks on one tree, in a worktree that no agent has touched.
import {
  type CheckFailure,
  type CheckVerdict,
  failureOutput,
  failureSummary,
  subjectOf,
} from "../../core/checks";
import type { Task, Tip } from "../../core/task";
import type { Wait } from "../../core/wait";
import { restoreTracked } from "../../git/worktree";
import { TRUNK_PURPOSE } from "../../store/check-runs";
import { digest } from "../../system/fingerprint";
import type { Site } from "../site";
import { pending, ready, type Step } from "../step";
import { logEvent } from "../transitions";
import { commandResult, startCommand } from "./commands";
import { lease, type Leased, release } from "./pool";
import { prepare } from "./prepare";
import { grantsOf } from "./surroundings";

export type CheckRun = {
  tip: Tip;
  /** The trunk commit underneath. */
  trunk: string;
  /** A failure is remembered for this purpose alone. */
  purpose: string;
  /** What the operator sees being checked, such as "the change". */
  label: string;
};

/** All that decides a verdict besides the tree. */
export function recipeOf(site: Site): string {
  const { setup, setupInputs, checks, env, copy, checkTimeout } = site.config;
  return digest([
    setup,
    setupInputs,
    checks,
    env,
    copy,
    checkTimeout,
    site.settings.sandbox.mode,
    grantsOf(site),
  ]);
}

export function checkSubject(site: Site, tree: string): string {
  return `${tree} ${recipeOf(site)}`;
}

async function firstFailure(
  site: Site,
  task: Task | null,
  worktree: Leased,
  run: CheckRun,
): Promise<Step<CheckFailure | null>> {
  const { commit } = run.tip;
  const prepared = await prepare(site, task, worktree, {
    commit,
    trunk: run.trunk,
    head: commit,
    needsSetup: true,
  });
  if (prepared.kind !== "ready") return prepared;
  const { place, setupFailure } = prepared.value;
  if (setupFailure) return ready(setupFailure);

  for (const [index, [check, command]] of Object.entries(site.config.checks).entries()) {
    const result = commandResult(site, worktree, { check, command, confined: true });
    if (result?.kind === "ready" && result.value === null) continue;
    if (result) return result;
    // An earlier check's build output may be needed, but its edits to the tree must not count.
    if (index > 0) await restoreTracked(site.repository, place, commit);
    return startCommand(site, task, worktree, place, {
      check,
      command,
      base: run.trunk,
      confined: true,
      subject: run.label,
    });
  }
  return ready(null);
}

function recordFlaky(site: Site, task: Task | null, subject: string): void {
  const about = { projectId: site.project.id, taskId: task?.id ?? null };
  const failures = site.store.checkRuns.markFlaky(site.project.id, subject);
  for (const name of new Set(failures.map(subjectOf))) {
    logEvent(site, about, `${name} is flaky: it failed and then passed on the very same files.`);
  }
}

export async function runChecks(
  site: Site,
  task: Task | null,
  run: CheckRun,
): Promise<Step<CheckVerdict>> {
  if (Object.keys(site.config.checks).length === 0) return ready({ failure: null });
  const { checkRuns } = site.store;
  const projectId = site.project.id;
  const subject = checkSubject(site, run.tip.tree);
  const known = checkRuns.verdict(projectId, subject, run.purpose);
  if (known) return ready(known);

  const worktree = lease(site, task, "checks", subject);
  if (!worktree) return pending;
  const result = await firstFailure(site, task, worktree, run);
  if (result.kind !== "ready") return result;

  const failure = result.value;
  site.store.transaction(() => {
    checkRuns.add({ projectId, purpose: run.purpose, subject, failure, atMs: site.now() });
    if (failure === null) recordFlaky(site, task, subject);
    release(site, worktree);
  });
  return ready({ failure });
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
      next: "Install what is missing, or correct the config or the sandbox grants, then retry.",
      ...common,
    };
  }
  return {
    because: `Trunk (${site.trunk}) is already red, through no fault of this task. ${failureSummary(failure)}`,
    next: `Commit a fix to ${site.trunk}, or mark a task as the one that fixes trunk.`,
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
