// One turn: the engine moves, then the sessions do, and the promises are checked after each.
import type { Journal } from "./journal";
import type { World } from "./world";

const TURN_MS = 100;

export function inspectStanding(world: World) {
  const { projects, queues, filingWatch, queueWatch, branchWatches } = world;
  filingWatch.inspect(queues.items());
  for (const { checkout } of projects) checkout.inspect();
  queueWatch.inspect(branchWatches.flatMap((watch) => watch.landed()));
}

export function afterOperator(world: World) {
  for (const watch of world.branchWatches) watch.acceptOperatorsMove();
  inspectStanding(world);
  world.host.wake();
}

/** With the engine at rest, nothing would happen until the next session ends, so it ends now. */
function playSessions(world: World, journal: Journal, engineIsBusy: boolean) {
  const { executor, sessionWatch, sandboxWatch, budgetWatch, sessions, host } = world;
  const live = executor.live();
  const starting = live.filter(({ hasBegun }) => !hasBegun);
  for (const session of starting) {
    for (const watch of [sandboxWatch, sessionWatch, budgetWatch]) watch.inspectStart(session);
    sessions.begin(session);
  }
  const dueTurn = engineIsBusy ? journal.turn : Math.min(...live.map((each) => each.endsAtTurn));
  const ending = live.filter(({ endsAtTurn }) => endsAtTurn <= dueTurn);
  for (const session of ending) {
    sessionWatch.inspectEnd(session);
    session.ending = sessions.end(session);
    host.wake();
  }
  if (starting.length + ending.length === 0) return;
  for (const watch of world.branchWatches) watch.inspectAfterSessions();
}

/** Returns false once nothing more will happen without the operator or the clock. */
export async function takeTurn(world: World, journal: Journal) {
  const { host, executor, queues, filingWatch, branchWatches, queueWatch } = world;
  journal.turn++;
  journal.nowMs += TURN_MS;
  const engineIsBusy = await host.turn();
  for (const { taskId, text } of queues.newEvents()) {
    // The home's path differs from run to run.
    const told = text.replaceAll(world.context.home.root, "HOME");
    journal.tell(`engine: ${taskId === null ? "" : `#${taskId} `}${told}`);
  }
  filingWatch.inspect(queues.items());
  for (const watch of branchWatches) watch.inspectAfterEngine();

  const isAtRest = !engineIsBusy && executor.live().length === 0;
  playSessions(world, journal, engineIsBusy);
  inspectStanding(world);
  if (isAtRest) queueWatch.inspectRest();
  return !isAtRest;
}
