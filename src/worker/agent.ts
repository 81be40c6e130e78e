// Runs an agent with this machine's own program, key and sandbox, and sends back what it made.
import { isAbsolute } from "node:path";
import type { Channel } from "../config/channels";
import { allowanceLeft } from "../core/capacity/allowance";
import { isDependencyFile } from "../core/changes/dependency-files";
import { Refusal } from "../core/refusal";
import { redacted, redactorOf } from "../core/secrets/secret";
import { changedFiles } from "../git/diffs";
import { type Snapshot, snapshotWork } from "../git/snapshot";
import type { Place } from "../git/worktree";
import { confinement } from "../sessions/access/confinement";
import { unpaid } from "../sessions/endings";
import { type Keyring, keySource, lacksKey, secretsOf } from "../sessions/keys";
import type { AgentJob, Result } from "../sessions/executors/temporal/protocol";
import { workFor } from "../sessions/runners/table";
import { SELF_CHECK_VARIABLE, selfCheckCommand } from "../sessions/self-check-command";
import { servicesForBuilder } from "../sessions/services/plan";
import type { SessionSpec } from "../sessions/spec";
import { environment } from "../sessions/session-environment";
import { AGENT } from "./attempt-folder";
import type { Heartbeat } from "./heartbeat";
import { markReceiptPending, sendReceipt } from "./receipts";
import { withoutAddedSecrets, secretsOnWorker } from "./secrets";
import type { Assignment, Workplace } from "./workplace";

/** Keys stored in an editor do not reach a worker. */
const keyringOf = (env: NodeJS.ProcessEnv): Keyring => ({ env, storedKeys: new Map() });

export function requireKey(env: NodeJS.ProcessEnv, channel: Channel): void {
  if (!lacksKey(keyringOf(env), channel)) return;
  throw new Refusal(
    `The channel "${channel.name}" needs ${keySource(channel)}, which the worker does not have.`,
    "Name a variable with keyEnv, set it, and start the worker again.",
  );
}

function channelFor({ settings, worker }: Assignment, { channel: name, work }: AgentJob): Channel {
  const channel = settings.channels.find((one) => one.name === name);
  if (channel?.runner !== work.runner) {
    throw new Refusal(
      `Its settings have no channel "${name}" with the ${work.runner} runner.`,
      "Add that channel to the worker's settings.",
    );
  }
  const { usd, subscriptionOnly } = work.allowance;
  // The engine reserved no money, because its own `billing` says that this channel is a subscription.
  if (usd === null && !subscriptionOnly && (channel.billing ?? "metered") === "metered") {
    throw new Refusal(
      `Its settings make the channel "${name}" metered, and the engine's do not, so no budget would apply.`,
      'Give that channel the same "billing" on the engine and on the worker.',
    );
  }
  requireKey(worker.env, channel);
  return channel;
}

function workOn(
  { host, assignment }: Workplace,
  channel: Channel,
  work: AgentJob["work"],
): SessionSpec["work"] {
  // Nobody can take a builder over here, and a second attempt would find its thread's id in use.
  // Any other folder is on the engine's machine, and must open nothing on this one.
  const skills = work.skills?.filter(({ folder }) => !isAbsolute(folder));
  const threadId = work.access === "edit" ? undefined : work.threadId;
  const maxTurns = work.maxTurns ?? assignment.settings.limits.turns;
  const location = { env: environment(host, channel), worktrees: host.home.worktrees };
  return workFor(channel, { ...work, threadId, skills }, { location, maxTurns });
}

async function snapshot(workplace: Workplace, place: Place): Promise<Snapshot> {
  const { worktree, copied, assignment } = workplace;
  const base = assignment.order.parcel.trunk;
  const taken = await snapshotWork(assignment.repository, place, {
    base,
    kept: worktree.kept,
    copied,
  });
  if (worktree.setupStamp === undefined) return taken;
  // A builder that edits a manifest has probably run an install, which the next must not inherit.
  const changed = await changedFiles(assignment.repository.git, {
    base: { commit: base },
    commit: taken.tree,
  });
  if (changed.some(({ path }) => isDependencyFile(path))) worktree.setupStamp = undefined;
  return taken;
}

export async function runAgent(
  workplace: Workplace,
  job: AgentJob,
  heartbeat: Heartbeat,
): Promise<Result> {
  const { host, worktree, assignment } = workplace;
  const { worker, order, folder, signal } = assignment;
  const channel = channelFor(assignment, job);
  const allowance = allowanceLeft(job.work.allowance, heartbeat.earlier, job.hasStrictBudget);
  if (!allowance) {
    folder.notice("What an earlier attempt used leaves this one no budget, so the engine decides.");
    return { ending: unpaid({ kind: "lost", started: true }) };
  }
  // A failed set-up is not fatal: the builder may be the one to fix it.
  const { place } = await workplace.prepare(order.parcel.trunk);
  if (signal.aborted) return { ending: unpaid({ kind: "stopped" }) };

  const edits = job.work.access === "edit";
  const selfCheck = selfCheckCommand(worker.home, worker.installation);
  const spec = {
    env: {
      ...environment(host, channel),
      ...job.variables,
      ...(edits && { [SELF_CHECK_VARIABLE]: selfCheck }),
    },
    work: workOn(workplace, channel, { ...job.work, allowance }),
    limits: job.limits,
    sandbox: confinement(host, worktree, job.work.access, channel),
    services: edits ? servicesForBuilder(host, channel) : undefined,
  };
  await heartbeat.announceAgent();
  markReceiptPending(folder, order);
  const known = secretsOnWorker(assignment);
  const ended = await workplace.run(AGENT, spec, secretsOf(keyringOf(worker.env), channel));
  const ending = redacted(ended, redactorOf(known));
  heartbeat.agentEnded(ending);

  if (edits) {
    const taken = await snapshot(workplace, place);
    const { tree, failure } = await withoutAddedSecrets(assignment, known, taken.tree);
    const commit = await sendReceipt(worker, folder, ending, {
      git: assignment.repository.git,
      tree,
      signal,
    });
    const losses = redacted(taken.losses, redactorOf(known));
    return { ending: { ...ending, outcome: failure ?? ending.outcome }, edits: commit, losses };
  }
  // The receipt repeats the report, and matters only if the report arrives too late.
  await sendReceipt(worker, folder, ending).catch(() => {});
  return { ending };
}
