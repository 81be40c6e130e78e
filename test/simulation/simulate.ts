// Plays one scenario: first its faults, then a calm in which everything must land.
import { Sandpit } from "../support/sandpit";
import type { Journal } from "./journal";
import { uphold } from "./promises";
import { goodFate, type Move, type Scenario } from "./scenario";
import { setStage, type Stage } from "./stage";
import { inspectStanding, takeTurn } from "./turn";

const HOUR_MS = 3_600_000;
const LONGEST_WAIT_TURNS = 60;
const MAX_CALM_TURNS = 3000;

function actions(
  { host, commands, checkout, context }: Stage,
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

async function awaitMoment(stage: Stage, journal: Journal, { waitsFor, turns }: Move) {
  const hasCome = {
    nothing: () => true,
    builder: () => stage.executor.live().some(({ kind }) => kind === "builder"),
    mergeQueue: () => stage.queueWatch.items().some(({ state }) => state === "landing"),
    intent: () => stage.queueWatch.intended().length > 0,
  }[waitsFor];
  for (let waited = 0; waited < LONGEST_WAIT_TURNS && !hasCome(); waited++) {
    if (!(await takeTurn(stage, journal))) return;
  }
  for (let waited = 0; waited < turns; waited++) {
    if (!(await takeTurn(stage, journal))) return;
  }
}

function afterOperator(stage: Stage) {
  stage.trunkWatch.acceptOperatorsMove();
  inspectStanding(stage);
  stage.host.wake();
}

async function playFaults(stage: Stage, journal: Journal, { tasks, moves }: Scenario) {
  for (const task of tasks) stage.commands.add(task);
  for (const move of moves) {
    await awaitMoment(stage, journal, move);
    await actions(stage, journal, move)[move.action]();
    afterOperator(stage);
  }
}

/** Returns whether there was a timer to wait for. */
function skipToTimer({ queueWatch }: Stage, journal: Journal) {
  const timers = queueWatch.items().flatMap(({ resumesAt }) => resumesAt ?? []);
  if (timers.length > 0) journal.nowMs = Math.min(...timers.map((time) => Date.parse(time)));
  return timers.length > 0;
}

async function settle(stage: Stage, journal: Journal) {
  const lastTurn = journal.turn + MAX_CALM_TURNS;
  const goOn = async () =>
    (await takeTurn(stage, journal)) ||
    stage.commands.vote("approve") ||
    skipToTimer(stage, journal);
  while (await goOn()) {
    uphold("progress", journal.turn < lastTurn, `Still busy after ${MAX_CALM_TURNS} calm turns.`);
  }
}

async function playCalm(stage: Stage, journal: Journal) {
  const { host, commands, checkout, queueWatch } = stage;
  journal.tell("The faults stop.");
  host.dieAtInstant(Infinity);
  journal.isServiceDown = journal.isDiskFull = false;
  checkout.returnToTrunk();
  checkout.tidy();
  if (journal.paused) commands.setPaused(false);
  afterOperator(stage);
  await settle(stage, journal);
  queueWatch.inspectWaits();

  commands.retryAll();
  await settle(stage, journal);
  queueWatch.inspectEnd();
  checkout.inspectIndex();
}

/** Throws if a promise is broken or the engine faults. */
export async function simulate(scenario: Scenario, journal: Journal) {
  const sandpit = new Sandpit();
  let { fates } = scenario;
  let stage: Stage | undefined;
  try {
    stage = await setStage(sandpit, scenario, journal, (id) => fates[id - 1] ?? goodFate(id));
    await playFaults(stage, journal, scenario);
    fates = [];
    await playCalm(stage, journal);
  } finally {
    await stage?.host.close();
    stage?.context.close();
    sandpit.remove();
  }
}
