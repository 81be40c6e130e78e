// Runs commands on one tree, in a worktree that no agent has touched, and remembers how they ended.
import type { Task } from "../../core/tasks/task";
import { subjectOf } from "../../core/verdicts/checks";
import { trunkWithFiles } from "../../git/packages-commit";
import type { Checked, CleanRun } from "../executors/executor";
import type { ProjectContext } from "../state/project-context";
import { pending, ready, type Step } from "../state/step";
import { logEvent } from "../state/transitions";
import { checkSessions } from "../worktrees/commands";
import { outageHalt } from "../worktrees/outages";
import { lease, type Leased, release } from "../worktrees/pool";
import { countTests, executorFor } from "./executors";

async function runInTurn(
  context: ProjectContext,
  task: Task | null,
  worktree: Leased,
  run: CleanRun,
): Promise<Step<Checked>> {
  const { tip, trunk, onlyPaths } = run;
  const commit = onlyPaths
    ? await trunkWithFiles(context.repository, { commit: tip.commit, trunk }, onlyPaths)
    : tip.commit;
  const staysHere = Boolean(run.adapt ?? run.collectFiles ?? run.outputs ?? run.mustLeaveNoDiff);
  const contents = { commit, trunk, head: commit, needsSetup: true, staysHere };
  const job = { context, task, worktree, contents };
  const executor = await executorFor(job);
  return executor.kind === "ready" ? executor.value.check(job, run) : executor;
}

function recordFlaky(
  context: Pick<ProjectContext, "now" | "project" | "store">,
  task: Task | null,
  subject: string,
): void {
  const about = { projectId: context.project.id, taskId: task?.id ?? null };
  const failures = context.store.checkRuns.markFlaky(context.project.id, subject);
  for (const name of new Set(failures.map(subjectOf))) {
    logEvent(context, about, `${name} is flaky: it failed and then passed on the very same files.`);
  }
}

/** `subject` names all that decides the verdict. A run whose outputs are wanted is never reused. */
export async function runClean(
  context: ProjectContext,
  task: Task | null,
  subject: string,
  run: CleanRun,
): Promise<Step<Checked>> {
  const { checkRuns } = context.store;
  const known = run.outputs
    ? undefined
    : checkRuns.verdict(context.project.id, subject, run.purpose);
  // A cached pass has no files to collect, so such a run is repeated.
  return known && (known.failure || !run.collectFiles)
    ? ready(known)
    : runAfresh(context, task, subject, run);
}

/** Runs them whatever is remembered, and remembers how they end. */
export async function runAfresh(
  context: ProjectContext,
  task: Task | null,
  subject: string,
  run: CleanRun,
): Promise<Step<Checked>> {
  const { checkRuns } = context.store;
  const projectId = context.project.id;
  const worktree = lease(context, task, "checks", subject);
  if (!worktree) return pending;
  const result = await runInTurn(context, task, worktree, run);
  if (result.kind !== "ready") return result;

  const { failure } = result.value;
  const outage = await outageHalt(context, worktree, failure, { ...run.tip, trunk: run.trunk });
  if (outage) return outage;
  const passed = failure ? [] : checkSessions(context.store, worktree, Object.keys(run.commands));
  const tests = await countTests(context, passed);
  context.store.transaction(() => {
    const { purpose } = run;
    checkRuns.add({ projectId, purpose, subject, failure, tests, atMs: context.now() });
    if (failure === null) recordFlaky(context, task, subject);
    release(context.store, worktree);
  });
  return result;
}
