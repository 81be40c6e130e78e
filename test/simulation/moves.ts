// The moves that a seed makes against the engine, and the moments that they lie in wait for.
import { DAY_MS } from "../../src/core/time";
import type { Journal } from "./journal";
import { answerWaits, clearObstacles } from "./obstacles";
import { picked } from "./operator/commands";
import type { Move } from "./scenario";
import { takeTurn } from "./turn";
import type { World } from "./world";

const HOUR_MS = 3_600_000;
const SHORT_WAIT_TURNS = 60;
const LONG_WAIT_TURNS = 600;

export async function makeMove(world: World, journal: Journal, { action, pick, task }: Move) {
  const { host, commands, filings, ballots, takeOvers, context } = world;
  const { checkout } = picked(world.projects, task.place)!;
  const actions: Record<Move["action"], () => unknown> = {
    nothing() {},
    crash: () => host.kill(pick % 8),
    crashAtWrite: () => (pick < 21 ? host.dieAtInstant(1 + (pick % 12)) : host.dieAtLaunch()),
    add: () => filings.add(task),
    askForPlan: () => filings.askForPlan(task),
    askForSurvey: () => filings.askForSurvey(task),
    submit: () => filings.submit(task),
    cancel: () => commands.cancel(pick),
    retry: () => commands.retry(pick),
    pause: () => commands.setPaused(true),
    resume: () => commands.setPaused(false),
    say: () => commands.say(pick),
    undo: () => commands.undo(pick),
    raiseBudgets: () => commands.raiseBudgets(),
    vote: () => (pick % 6 === 5 ? ballots.reject() : ballots.approveAll()),
    veto: () => ballots.veto(pick),
    takeOver: () => takeOvers.takeOver(pick),
    editByHand: () => takeOvers.edit(),
    handBack: () => takeOvers.handBack(),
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
    skipDay() {
      journal.nowMs += DAY_MS;
      journal.count("a day passes");
    },
    jumpClock() {
      const hours = pick - 8;
      journal.nowMs += hours * HOUR_MS;
      if (hours < 0) journal.clockSetBacks++;
      journal.count(hours < 0 ? "clock jumps back" : "clock jumps on", `${hours} h`);
    },
  };
  await actions[action]();
}

/** A patient operator clears what stands in the way. */
export async function awaitMoment(world: World, journal: Journal, move: Move) {
  const { waitsFor, turns, isPatient } = move;
  const { executor, queues } = world;
  const hasCome = {
    nothing: () => true,
    builder: () => executor.live().some(({ kind }) => kind === "builder"),
    mergeQueue: () => queues.items().some(({ state }) => state === "landing"),
    intent: () => queues.intended().length > 0,
    trunkMoved: () => queues.intended().some((id) => journal.task(id).landedLines),
    landed: () => queues.offering("undo").length > 0,
    yellowBallot: () => queues.items().some(({ canBeVetoed }) => canBeVetoed),
    worktreeLent: () => queues.lent().length === queues.offering("handBack").length,
    rest: () => false,
  }[waitsFor];
  const lastTurn = journal.turn + (isPatient ? LONG_WAIT_TURNS : SHORT_WAIT_TURNS);
  let hasCleared = false;
  while (journal.turn < lastTurn && !hasCome()) {
    if (await takeTurn(world, journal)) continue;
    if (!isPatient) return;
    if (!hasCleared) clearObstacles(world, journal);
    else if (!answerWaits(world, journal)) return;
    hasCleared = true;
  }
  for (let waited = 0; waited < turns; waited++) {
    if (!(await takeTurn(world, journal))) return;
  }
}
