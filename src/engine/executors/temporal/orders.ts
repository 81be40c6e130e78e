// Sends an agent's session, or all the checks as one session, to a worker. An order holds nothing of
// this machine's paths, programs or keys.
import type { Task } from "../../../core/tasks/task";
import type { CheckVerdict } from "../../../core/verdicts/checks";
import { tipsOf } from "../../../git/repository";
import {
  type AgentJob,
  fitsPayload,
  type Order,
  orderSchema,
  type SentFiles,
} from "../../../sessions/executors/temporal/protocol";
import { SELF_CHECK_VARIABLE } from "../../../sessions/self-check-command";
import { isShell, type SessionSpec } from "../../../sessions/spec";
import type { RemoteRun } from "../../../store/remote-runs";
import type { Session } from "../../../store/sessions";
import { haltOnFullHome } from "../../state/full-disk";
import type { ProjectContext } from "../../state/project-context";
import { knownSecrets } from "../../state/secrets";
import { type Halt, pending, ready, type Step } from "../../state/step";
import { remoteChecksKey, resultOf } from "../../worktrees/commands";
import { type Entry, type Launch, recordSession, withCleanPrompt } from "../../worktrees/launch";
import { hasBegunHere, type Leased, release } from "../../worktrees/pool";
import type { Job } from "../../worktrees/prepare";
import type { CleanRun } from "../executor";
import { workerLinkOf, type WorkerLink } from "./worker-list";
import { nameOnWorkers, waitForWorkers } from "./send-files";

type RemoteJob = { link: WorkerLink; run: RemoteRun & { pushed: SentFiles } };

/** Undefined unless the files for this worktree's lease have been pushed for a worker. */
function remoteJobOf(
  context: Pick<ProjectContext, "executor" | "settings" | "store">,
  worktreeId: number,
): RemoteJob | undefined {
  const link = workerLinkOf(context, context.settings);
  const lease = link && context.store.worktrees.get(worktreeId).lease;
  if (!link || !lease || hasBegunHere(lease)) return undefined;
  const run = context.store.remoteRuns.named(lease.id);
  if (!run?.pushed || run.staysHere) return undefined;
  return { link, run: { ...run, pushed: run.pushed } };
}

function agentJob(
  context: Pick<ProjectContext, "settings">,
  channel: string | null | undefined,
  { work, env, limits }: Omit<SessionSpec, "token">,
): AgentJob | undefined {
  if (isShell(work) || !channel) return undefined;
  const own = context.settings.channels.find(({ name }) => name === channel)?.env ?? {};
  const isOfTheTask = ([name]: [string, string]): boolean =>
    name.startsWith("MILLWRIGHT_") && name !== SELF_CHECK_VARIABLE && !(name in own);
  const variables = Object.fromEntries(Object.entries(env).filter(isOfTheTask));
  const hasStrictBudget = context.settings.budget.strict;
  return { kind: "agent", channel, work, variables, limits, hasStrictBudget };
}

function orderFor(
  context: Pick<ProjectContext, "config" | "isolatedFrom" | "project" | "settings">,
  { run }: RemoteJob,
  job: Order["job"],
): Order {
  const { env, copy, services, checkTimeout } = context.config;
  // The schema drops what it does not name, such as the path of the agent's program.
  return orderSchema.parse({
    ...(context.isolatedFrom
      ? { format: 4, isIsolated: true }
      : { format: services.length > 0 ? 3 : 2 }),
    run: run.name,
    project: nameOnWorkers(context.project),
    parcel: run.pushed,
    env,
    copy,
    services,
    commandTimeMs: checkTimeout,
    needsSandbox: context.settings.sandbox.mode === "required",
    job,
  } satisfies Order);
}

function sendToWorker(
  context: ProjectContext,
  task: Task | null,
  entry: Entry,
  remoteJob: RemoteJob,
  job: Order["job"],
): Halt {
  const order = orderFor(context, remoteJob, job);
  const id = context.store.transaction(() => {
    const sessionId = recordSession(context, task, entry);
    if (sessionId !== undefined) context.store.remoteRuns.update(remoteJob.run.id, { sessionId });
    return sessionId;
  });
  const { executor, settings } = remoteJob.link;
  const summary = `${order.project} ${task ? `#${task.id} ` : ""}${entry.record.activity}`;
  if (id !== undefined) executor.send(id, { link: settings, order, summary });
  return pending;
}

export async function sendAgent({ context, task, worktree }: Job, wanted: Launch): Promise<Halt> {
  // On a full disk the session's result could not be kept.
  const noRoom = haltOnFullHome(context.home);
  const remoteJob = remoteJobOf(context, worktree.id);
  if (noRoom || !remoteJob) return noRoom ?? pending;
  const spec = withCleanPrompt(wanted.spec, knownSecrets(context));
  const job = agentJob(context, wanted.record.channel, spec);
  if (job && fitsPayload(orderFor(context, remoteJob, job)))
    return sendToWorker(context, task, wanted, remoteJob, job);
  // The next step makes the worktree ready on this machine.
  context.store.remoteRuns.update(remoteJob.run.id, { staysHere: true });
  return pending;
}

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
  return { kind: "failure", because };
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
