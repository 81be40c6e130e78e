// One turn: the engine moves, then the sessions do, and the promises are checked after each.
import type { Journal } from "./journal";
import type { Stage } from "./stage";

const TURN_MS = 100;

export function inspectStanding({ checkout, queueWatch, trunkWatch, executor }: Stage) {
  checkout.inspect();
  queueWatch.inspect(trunkWatch.landed(), executor.sessions);
}

/** With the engine at rest, nothing would happen until the next session ends, so it ends now. */
function playSessions(stage: Stage, journal: Journal, engineIsBusy: boolean) {
  const { executor, sessionWatch, cast, host } = stage;
  const live = executor.live();
  for (const session of live.filter(({ hasBegun }) => !hasBegun)) {
    sessionWatch.inspectStart(session);
    cast.begin(session);
  }
  const dueTurn = engineIsBusy ? journal.turn : Math.min(...live.map((each) => each.endsAtTurn));
  for (const session of live.filter(({ endsAtTurn }) => endsAtTurn <= dueTurn)) {
    sessionWatch.inspectEnd(session);
    session.ending = cast.end(session);
    host.wake();
  }
}

/** Returns false once nothing more will happen without the operator or the clock. */
export async function takeTurn(stage: Stage, journal: Journal) {
  const { host, context, executor, trunkWatch, queueWatch } = stage;
  journal.turn++;
  journal.nowMs += TURN_MS;
  const lastEvent = context.store.events.latestId();
  const engineIsBusy = await host.turn();
  for (const { taskId, text } of context.store.events.after(lastEvent)) {
    journal.tell(`engine: ${taskId === null ? "" : `#${taskId} `}${text}`);
  }
  trunkWatch.inspectAfterEngine();

  const isAtRest = !engineIsBusy && executor.live().length === 0;
  playSessions(stage, journal, engineIsBusy);
  trunkWatch.inspectAfterSessions();
  inspectStanding(stage);
  if (isAtRest) queueWatch.inspectRest();
  return !isAtRest;
}
