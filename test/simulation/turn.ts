// One turn: the engine moves, then the sessions do, and the promises are checked after each.
import type { Journal } from "./journal";
import type { World } from "./world";

const TURN_MS = 100;

export function inspectStanding({ checkout, queueWatch, trunkWatch, executor }: World) {
  checkout.inspect();
  queueWatch.inspect(trunkWatch.landed(), executor.sessions);
}

/** With the engine at rest, nothing would happen until the next session ends, so it ends now. */
function playSessions(world: World, journal: Journal, engineIsBusy: boolean) {
  const { executor, sessionWatch, agents, host } = world;
  const live = executor.live();
  for (const session of live.filter(({ hasBegun }) => !hasBegun)) {
    sessionWatch.inspectStart(session);
    agents.begin(session);
  }
  const dueTurn = engineIsBusy ? journal.turn : Math.min(...live.map((each) => each.endsAtTurn));
  for (const session of live.filter(({ endsAtTurn }) => endsAtTurn <= dueTurn)) {
    sessionWatch.inspectEnd(session);
    session.ending = agents.end(session);
    host.wake();
  }
}

/** Returns false once nothing more will happen without the operator or the clock. */
export async function takeTurn(world: World, journal: Journal) {
  const { host, context, executor, trunkWatch, queueWatch } = world;
  journal.turn++;
  journal.nowMs += TURN_MS;
  const lastEvent = context.store.events.latestId();
  const engineIsBusy = await host.turn();
  for (const { taskId, text } of context.store.events.after(lastEvent)) {
    journal.tell(`engine: ${taskId === null ? "" : `#${taskId} `}${text}`);
  }
  trunkWatch.inspectAfterEngine();

  const isAtRest = !engineIsBusy && executor.live().length === 0;
  playSessions(world, journal, engineIsBusy);
  trunkWatch.inspectAfterSessions();
  inspectStanding(world);
  if (isAtRest) queueWatch.inspectRest();
  return !isAtRest;
}
