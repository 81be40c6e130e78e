// Runs commands on one tree, in a worktree that no agent has touched, and remembers how they ended.
import type { Task } from "../../core/tasks/task";
import { type CheckFailure, subjectOf, testChecks } from "../../core/verdicts/checks";
import { withFilesAdded } from "../../git/packages-commit";
import type { Session } from "../../store/sessions";
import type { Checked, CleanRun } from "../executors/executor";
import type { ProjectContext } from "../state/project-context";
import { pending, ready, type Step } from "../state/step";
import { logEvent } from "../state/transitions";
import { checkSessions } from "../worktrees/commands";
import { outageHalt } from "../worktrees/outages";
import { lease, type Leased, release } from "../worktrees/pool";
import { countTests, executorFor, executorOf } from "./executors";

async function runInTurn(
  context: ProjectContext,
  task: Task | null,
  worktree: Leased,
  run: CleanRun,
): Promise<Step<Checked>> {
  const { tip, trunk, addedFiles } = run;
  const commit = addedFiles
    ? await withFilesAdded(context.repository, { commit: tip.commit, trunk }, addedFiles())
    : tip.commit;
  const staysHere = Boolean(run.adapt ?? run.collectFiles ?? run.outputs ?? run.mustLeaveNoDiff);
  const contents = { commit, trunk, head: commit, needsSetup: true, staysHere };
  const job = { context, task, worktree, contents };
  const executor = await executorFor(job);
  return executor.kind === "ready" ? executor.value.check(job, run) : executor;
}

async function withFailedTests(
  context: ProjectContext,
  failure: CheckFailure,
  check: Session | undefined,
): Promise<CheckFailure> {
  const failedTests = check ? await executorOf(context, check).failedTests(context, check) : [];
  return failedTests.length > 0 ? { ...failure, failedTests } : failure;
}

function testsMsOf({ store, config }: ProjectContext, worktree: Leased): number {
  const sessions = checkSessions(store, worktree, Object.keys(testChecks(config.checks)));
  return sessions.reduce(
    (sum, one) => sum + (one.endedAtMs ?? one.startedAtMs) - one.startedAtMs,
    0,
  );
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

  const { failure: ended } = result.value;
  const outage = await outageHalt(context, worktree, ended, { ...run.tip, trunk: run.trunk });
  if (outage) return outage;
  const sessions = checkSessions(context.store, worktree, Object.keys(run.commands));
  const last = sessions.at(-1);
  const failure = ended && (await withFailedTests(context, ended, last));
  const tests = await countTests(context, failure ? [] : sessions);
  const printed =
    run.keepsOutput && last?.outcome?.kind === "exited" ? last.outcome.tail : undefined;
  context.store.transaction(() => {
    const testsMs = testsMsOf(context, worktree);
    const record = { projectId, purpose: run.purpose, subject, failure, tests, testsMs };
    checkRuns.add({ ...record, printed: printed ?? null, atMs: context.now() });
    if (failure === null) recordFlaky(context, task, subject);
    release(context.store, worktree);
  });
  return ready({ ...result.value, failure, printed });
}
