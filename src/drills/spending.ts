// A drill's sessions run on a scratch line, but they spend the operator's money and quota.
import type { Use } from "../core/capacity/quota";
import { liftHolds, noteEnding, noteMeter, syncChannels } from "../engine/capacity/channels";
import type { HomeContext } from "../engine/state/context";
import type { ProjectContext } from "../engine/state/project-context";
import type { Database } from "../store/database";
import { Ledger, type Scope } from "../store/ledger";
import type { Session } from "../store/sessions";

/** Admission asks the operator's ledger about the day and the channels, and this one about a task. */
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

/** The windows and timed holds are the account's. Which keys and programs there are is ours to see. */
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
 * The engine would adopt a session that is open, so a running one is entered as lost, having spent
 * all that was set aside. That stands if the drill is killed, until the next drill corrects it.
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
export async function book(
  operator: ProjectContext,
  drill: string,
  scratch: Pick<HomeContext, "executor">,
  session: Session,
): Promise<void> {
  if (session.channel === null) return;
  const { id, ...facts } = session;
  const ending = session.outcome && (await scratch.executor.poll(id));
  const { sessions } = operator.store;
  const entry = {
    ...facts,
    ...entryFor(session),
    key: `drill ${drill} ${id}`,
    projectId: operator.project.id,
    taskId: null,
  };
  operator.store.transaction(() => {
    const earlier = sessions.withKey(entry.key);
    if (earlier) sessions.update(earlier.id, entry);
    else sessions.add(entry);
    // What this process lacks, the engine that leads may well have.
    if (!ending || ending.outcome.kind === "cannotRun") return;
    const meter = scratch.executor.meter(id);
    noteMeter(operator, session, meter);
    noteEnding(operator, { ...entry, id }, ending, meter);
  });
}
