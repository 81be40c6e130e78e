// A drill's sessions use a scratch store, but they spend the operator's money and quota.
import { isDeepStrictEqual } from "node:util";
import type { Use } from "../core/capacity/quota";
import { liftHolds, noteEnding, noteMeter, syncChannels } from "../engine/capacity/channels";
import type { HomeContext } from "../engine/state/context";
import type { ProjectContext } from "../engine/state/project-context";
import type { Database } from "../store/database";
import { Ledger, type Scope } from "../store/ledger";
import type { Session } from "../store/sessions";

/** The project that pays. Its config need not be sound. */
export type Payer = HomeContext & Pick<ProjectContext, "project">;

/** Reads the day's and the channels' spending from the operator's ledger, and a task's from the drill's. */
export class SharedLedger extends Ledger {
  constructor(
    database: Database,
    private readonly operators: Ledger,
  ) {
    super(database);
  }

  override sums(scope: Scope, withSubscriptions: boolean): ReturnType<Ledger["sums"]> {
    return "sinceMs" in scope
      ? this.operators.sums(scope, withSubscriptions)
      : super.sums(scope, withSubscriptions);
  }

  override uses(channel: string, sinceMs: number): Use[] {
    return this.operators.uses(channel, sinceMs);
  }
}

/** Copies the account's usage windows and timed holds. This process checks keys and programs for itself. */
export function borrowChannels(
  operator: Pick<ProjectContext, "settings" | "store">,
  scratch: HomeContext,
): void {
  for (const { name } of operator.settings.channels)
    scratch.store.channels.update(name, operator.store.channels.get(name));
  syncChannels(scratch, operator.settings);
  liftHolds(scratch);
}

/**
 * The ledger entry for a session. The engine would adopt an open one, so a running session is recorded as
 * lost, at its full reservation. If the drill is killed, that stays until the next drill corrects it.
 */
function entryFor(session: Session): Partial<Session> {
  if (session.outcome !== null) return {};
  return {
    outcome: { kind: "lost", started: true },
    assumedUsd: session.reservedUsd,
    // Or a strict budget would stop the queue for as long as the session runs.
    isAccepted: true,
    endedAtMs: session.startedAtMs,
  };
}

/** Enters a model's session in the operator's ledger, or brings its entry up to date. */
export async function recordInLedger(
  operator: Payer,
  scratch: Pick<HomeContext, "executor">,
  session: Session,
): Promise<void> {
  const key = `drill ${session.uid}`;
  const known = session.channel === null ? undefined : operator.store.sessions.withKey(key);
  const isUpToDate =
    known && (session.outcome === null || isDeepStrictEqual(known.outcome, session.outcome));
  if (session.channel === null || isUpToDate) return;
  const { id, ...facts } = session;
  const ending = session.outcome && (await scratch.executor.poll(id));
  const { sessions } = operator.store;
  const entry = {
    ...facts,
    ...entryFor(session),
    key,
    projectId: known?.projectId ?? operator.project.id,
    taskId: null,
  };
  operator.store.transaction(() => {
    if (known) sessions.update(known.id, entry);
    else sessions.add(entry);
    // The leading engine may have the key or program that this process lacks.
    if (!ending || ending.outcome.kind === "cannotRun") return;
    const meter = scratch.executor.meter(id);
    noteMeter(operator, session, meter);
    noteEnding(operator, { ...entry, id }, ending, meter);
  });
}
