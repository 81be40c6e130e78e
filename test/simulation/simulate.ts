// Plays one scenario: first its faults, then a calm in which everything must land.
import { TestMachine } from "../support/machine";
import { playEvaluation } from "./evaluation";
import type { Journal } from "./journal";
import { awaitMoment, makeMove } from "./moves";
import { answerWaits, clearObstacles } from "./obstacles";
import { uphold } from "./promises";
import { goodFate, type Scenario } from "./scenario";
import { afterOperator, takeTurn } from "./turn";
import { createWorld, type World } from "./world";

const MAX_CALM_TURNS = 5000;

async function playFaults(world: World, journal: Journal, { tasks, moves }: Scenario) {
  for (const task of tasks) world.filings.add(task);
  for (const move of moves) {
    await awaitMoment(world, journal, move);
    await makeMove(world, journal, move);
    afterOperator(world);
  }
}

async function settle(world: World, journal: Journal) {
  const lastTurn = journal.turn + MAX_CALM_TURNS;
  while ((await takeTurn(world, journal)) || answerWaits(world, journal)) {
    uphold("progress", journal.turn < lastTurn, `Still busy after ${MAX_CALM_TURNS} calm turns.`);
  }
}

async function playCalm(world: World, journal: Journal) {
  const { host, commands, projects, queueWatch } = world;
  journal.tell("The faults stop.");
  host.dieAtInstant(Infinity);
  clearObstacles(world, journal);
  await settle(world, journal);
  queueWatch.inspectWaits();

  commands.retryAll();
  await settle(world, journal);
  queueWatch.inspectEnd();
  for (const watch of world.branchWatches) watch.inspectEnd();
  for (const { checkout } of projects) checkout.inspectIndex();
}

/** Throws if a promise is broken or the engine faults. */
export async function simulate(scenario: Scenario, journal: Journal) {
  const machine = new TestMachine();
  let { fates } = scenario;
  let world: World | undefined;
  for (const feature of scenario.features) journal.count(`seed with ${feature}`);
  try {
    world = await createWorld(machine, scenario, journal, (id) => fates[id - 1] ?? goodFate(id));
    await playFaults(world, journal, scenario);
    fates = [];
    await playCalm(world, journal);
    await world.host.close();
    if (scenario.features.includes("evaluation")) await playEvaluation(world, scenario, journal);
  } finally {
    await world?.host.close();
    world?.context.close();
    machine.remove();
  }
}
