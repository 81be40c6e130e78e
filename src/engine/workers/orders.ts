// What a worker is told: the work, and nothing of this machine's paths, programs or keys.
import type { Obstacle } from "../../core/refusal";
import { keySource, lacksKey } from "../../sessions/keys";
import {
  type AgentJob,
  type Order,
  orderSchema,
  type Parcel,
} from "../../sessions/remote/protocol";
import { SELF_CHECK_VARIABLE } from "../../sessions/self-check-command";
import { isShell, type SessionSpec } from "../../sessions/spec";
import type { RemoteRun } from "../../store/remote-runs";
import { hasBegunHere } from "../runs/pool";
import type { Site } from "../site";
import { nameOnWorkers } from "./parcel";
import { type Outlet, outletOf } from "./roster";

export type Errand = { outlet: Outlet; run: RemoteRun & { parcel: Parcel } };

/** Undefined unless the lease on this worktree has had its files sent ahead. */
export function errandIn(site: Site, worktreeId: number): Errand | undefined {
  const outlet = outletOf(site, site.settings);
  const lease = outlet && site.store.worktrees.get(worktreeId).lease;
  if (!outlet || !lease || hasBegunHere(lease)) return undefined;
  const run = site.store.remoteRuns.named(lease.id);
  if (!run?.parcel || run.staysHere) return undefined;
  return { outlet, run: { ...run, parcel: run.parcel } };
}

/** Undefined for a session that is not an agent's. */
export function agentJob(
  site: Site,
  channel: string | null | undefined,
  { work, env, limits }: Omit<SessionSpec, "token">,
): AgentJob | undefined {
  if (isShell(work) || !channel) return undefined;
  const own = site.settings.channels.find(({ name }) => name === channel)?.env ?? {};
  const isOfTheTask = ([name]: [string, string]): boolean =>
    name.startsWith("MILLWRIGHT_") && name !== SELF_CHECK_VARIABLE && !(name in own);
  const variables = Object.fromEntries(Object.entries(env).filter(isOfTheTask));
  const hasStrictBudget = site.settings.budget.strict;
  return { kind: "agent", channel, work, variables, limits, hasStrictBudget };
}

export function orderFor(site: Site, { run }: Errand, job: Order["job"]): Order {
  const { env, copy, checkTimeout } = site.config;
  // The schema drops what it does not name, such as the path of the agent's program.
  return orderSchema.parse({
    format: 2,
    run: run.name,
    project: nameOnWorkers(site.project),
    parcel: run.parcel,
    env,
    copy,
    commandTimeMs: checkTimeout,
    needsSandbox: site.settings.sandbox.mode === "required",
    job,
  } satisfies Order);
}

/** With workers, admission asks for no key. A session that stays here still needs one. */
export function keyObstacle(site: Site, name: string | null | undefined): Obstacle | undefined {
  const channel = site.settings.channels.find((one) => one.name === name);
  if (!site.settings.executor || !channel || !lacksKey(site, channel)) return undefined;
  return {
    because: `This session cannot go to a worker, and the engine does not have ${keySource(channel)}.`,
    next: `Give the engine the key for "${channel.name}" and restart it, or route the work to another model.`,
  };
}
