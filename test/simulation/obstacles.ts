// What the operator does so that work can go on, short of a retry.
import type { Journal } from "./journal";
import { afterOperator } from "./turn";
import type { World } from "./world";

/** Undoes all that the operator's own moves may have put in the way. */
export function clearObstacles(world: World, journal: Journal) {
  journal.isServiceDown = journal.isDiskFull = false;
  for (const { checkout } of world.projects) {
    checkout.returnToTrunk();
    checkout.tidy();
  }
  if (journal.paused) world.commands.setPaused(false);
  afterOperator(world);
}

function skipToTimer({ queues }: World, journal: Journal) {
  const timers = queues.items().flatMap(({ resumesAt }) => resumesAt ?? []);
  if (timers.length > 0) journal.nowMs = Math.min(...timers.map((time) => Date.parse(time)));
  return timers.length > 0;
}

/** Returns whether anything waited for a vote, a budget or the clock. */
export function answerWaits(world: World, journal: Journal) {
  return world.ballots.approveAll() || world.commands.raiseBudgets() || skipToTimer(world, journal);
}
