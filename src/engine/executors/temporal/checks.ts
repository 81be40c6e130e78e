// Runs checks on a worker. They are one session, since they share one worktree there.
import type { CheckVerdict } from "../../../core/verdicts/checks";
import { tipsOf } from "../../../git/repository";
import type { Session } from "../../../store/sessions";
import type { ProjectContext } from "../../state/project-context";
import { pending, ready, type Step } from "../../state/step";
import { remoteChecksKey, resultOf } from "../../worktrees/commands";
import { type Leased, release } from "../../worktrees/pool";
import type { Job } from "../../worktrees/prepare";
import type { CleanRun } from "../executor";
import { remoteJobOf, sendToWorker } from "./orders";
import { waitForWorkers } from "./send-files";

/** A pass counts only if the worker says that every check ran, on the very tree that was sent. */
async function verdictOf(
  context: ProjectContext,
  worktree: Leased,
  { commands }: CleanRun,
  session: Session,
): Promise<Step<CheckVerdict>> {
  const { outcome } = session;
  if (outcome?.kind === "cannotRun") return waitForWorkers(context, outcome);
  const { checked, pushed, worker } = context.store.remoteRuns.ofSession(session.id) ?? {};
  const checks = Object.entries(commands);
  const last = Math.min(checked?.passed ?? -1, checks.length - 1);
  const [check, command] = checks[last] ?? [null, pushed?.setup?.command ?? ""];
  const result = resultOf(context, worktree, session, { check, command });
  if (result.kind !== "ready") return result;

  const [sent] = pushed ? await tipsOf(context.repository.git, [pushed.commit]) : [];
  // The cause may be that machine's, such as a tool that it lacks.
  const { value } = result;
  const failure = value && { ...value, how: `${value.how} It ran on the worker ${worker}.` };
  const isComplete = failure !== null || checked?.passed === checks.length;
  if (sent && checked?.tree === sent.tree && isComplete) return ready({ failure });
  release(context.store, worktree);
  const because =
    "The worker's report does not show that the checks ran on the tree that was sent.";
  return { kind: "setback", because };
}

export async function checkOnWorker(
  { context, task, worktree }: Job,
  run: CleanRun,
): Promise<Step<CheckVerdict>> {
  const key = remoteChecksKey(worktree);
  const session = context.store.sessions.withKey(key);
  if (session) return verdictOf(context, worktree, run, session);

  const remoteJob = remoteJobOf(context, worktree.id);
  const checks = Object.entries(run.commands).map(([name, command]) => ({ name, command }));
  const activity = `Checking ${run.label}: ${checks.map(({ name }) => name).join(", ")}`;
  const entry = {
    record: { key, worktreeId: worktree.id, activity, edits: false },
    round: task?.progress.rounds ?? 0,
  };
  return remoteJob
    ? sendToWorker(context, task, entry, remoteJob, { kind: "checks", checks })
    : pending;
}
