// Plays one scenario: first its faults, then a calm in which everything must land.
import { TestMachine } from "../support/machine";
import type { Journal } from "./journal";
import { uphold } from "./promises";
import { goodFate, type Move, type Scenario } from "./scenario";
import { createWorld, type World } from "./world";
import { inspectStanding, takeTurn } from "./turn";

const HOUR_MS = 3_600_000;
const LONGEST_WAIT_TURNS = 60;
const MAX_CALM_TURNS = 3000;

function actions(
  { host, commands, checkout, context }: World,
  journal: Journal,
  { pick, task }: Move,
) {
  return {
    crash: () => host.kill(pick % 8),
    crashAtWrite: () => (pick < 21 ? host.dieAtInstant(1 + (pick % 12)) : host.dieAtLaunch()),
    add: () => (checkout.returnToTrunk(), commands.add(task)),
    cancel: () => commands.cancel(pick),
    retry: () => commands.retry(pick),
    pause: () => commands.setPaused(true),
    resume: () => commands.setPaused(false),
    say: () => commands.say(pick),
    vote: () => commands.vote(pick % 6 === 5 ? "reject" : "approve"),
    commit: () => checkout.commit(pick),
    breakTrunk: () => checkout.breakTrunk(),
    amend: () => checkout.amend(),
    edit: () => checkout.edit(pick),
    tidy: () => checkout.tidy(),
    switchBranch: () => checkout.switchBranch(),
    dropCommit: () => checkout.dropCommit(),
    // Git itself warns against pruning what another process is in the middle of writing.
    collectGarbage: () =>
      context.store.sessions.open().some(({ edits }) => edits) || checkout.collectGarbage(),
    useOtherHome: () => checkout.useOtherHome(pick),
    toggleService: () => (journal.isServiceDown = !journal.isServiceDown),
    toggleDisk: () => (journal.isDiskFull = !journal.isDiskFull),
    jumpClock() {
      const hours = pick - 8;
      journal.nowMs += hours * HOUR_MS;
      journal.count(hours < 0 ? "clock jumps back" : "clock jumps on", `${hours} h`);
    },
  };
}

async function awaitMoment(world: World, journal: Journal, { waitsFor, turns }: Move) {
  const hasCome = {
    nothing: () => true,
    builder: () => world.executor.live().some(({ kind }) => kind === "builder"),
    mergeQueue: () => world.queueWatch.items().some(({ state }) => state === "landing"),
    intent: () => world.queueWatch.intended().length > 0,
  }[waitsFor];
  for (let waited = 0; waited < LONGEST_WAIT_TURNS && !hasCome(); waited++) {
    if (!(await takeTurn(world, journal))) return;
  }
  for (let waited = 0; waited < turns; waited++) {
    if (!(await takeTurn(world, journal))) return;
  }
}

function afterOperator(world: World) {
  world.trunkWatch.acceptOperatorsMove();
  inspectStanding(world);
  world.host.wake();
}

async function playFaults(world: World, journal: Journal, { tasks, moves }: Scenario) {
  for (const task of tasks) world.commands.add(task);
  for (const move of moves) {
    await awaitMoment(world, journal, move);
    await actions(world, journal, move)[move.action]();
    afterOperator(world);
  }
}

/** Returns whether there was a timer to wait for. */
function skipToTimer({ queueWatch }: World, journal: Journal) {
  const timers = queueWatch.items().flatMap(({ resumesAt }) => resumesAt ?? []);
  if (timers.length > 0) journal.nowMs = Math.min(...timers.map((time) => Date.parse(time)));
  return timers.length > 0;
}

async function settle(world: World, journal: Journal) {
  const lastTurn = journal.turn + MAX_CALM_TURNS;
  const goOn = async () =>
    (await takeTurn(world, journal)) ||
    world.commands.vote("approve") ||
    skipToTimer(world, journal);
  while (await goOn()) {
    uphold("progress", journal.turn < lastTurn, `Still busy after ${MAX_CALM_TURNS} calm turns.`);
  }
}

async function playCalm(world: World, journal: Journal) {
  const { host, commands, checkout, queueWatch } = world;
  journal.tell("The faults stop.");
  host.dieAtInstant(Infinity);
  journal.isServiceDown = journal.isDiskFull = false;
  checkout.returnToTrunk();
  checkout.tidy();
  if (journal.paused) commands.setPaused(false);
  afterOperator(world);
  await settle(world, journal);
  queueWatch.inspectWaits();

  commands.retryAll();
  await settle(world, journal);
  queueWatch.inspectEnd();
  checkout.inspectIndex();
}

/** Throws if a promise is broken or the engine faults. */
export async function simulate(scenario: Scenario, journal: Journal) {
  const machine = new TestMachine();
  let { fates } = scenario;
  let world: World | undefined;
  try {
    world = await createWorld(machine, scenario, journal, (id) => fates[id - 1] ?? goodFate(id));
    await playFaults(world, journal, scenario);
    fates = [];
    await playCalm(world, journal);
  } finally {
    await world?.host.close();
    world?.context.close();
    machine.remove();
  }
}
