// Runs a real engine on a copy's one task, until it would land or cannot go on by itself.
import { type Cost, totalCost } from "../core/capacity/cost";
import { Refusal } from "../core/refusal";
import { delay, update, wake } from "../core/tasks/moves";
import { isFinished, type Task } from "../core/tasks/task";
import { needsOperator } from "../core/tasks/wait";
import type { HomeContext } from "../engine/state/context";
import type { ProjectContext } from "../engine/state/project-context";
import { moveTask } from "../engine/state/transitions";
import { Engine } from "../engine/tick/engine";
import type { Scratch } from "../drills/scratch";
import { borrowChannels, type Payer, recordInLedger } from "../drills/spending";
import { nextSignal, raiseSignal } from "../system/signal";
import { type Copy, discard, openCopy, type Terms } from "./copy";
import { GIVING_WAY, giveWay, hasRealWork, type Job } from "./job";

/** A wait this short is sat out even by a script. */
const BRIEF_WAIT_MS = 60_000;

/** The copy's store holds no other. */
export const TASK_ID = 1;

/** It has spent a budget of its own, which does not fill again. */
export function isOutOfMoney({ wait }: Task): boolean {
  if (wait?.wake.by !== "capacity" || wait.wake.atMs !== null) return false;
  return wait.topic === "taskBudget" || wait.topic === "sharedBudget";
}

/** What holds it up says nothing of its work, and may pass: an outage, a full disk, a fault in the config. */
export function hadMishap({ wait }: Task): boolean {
  return wait?.wake.by === "files" || wait?.retries !== undefined;
}

/** Throws a refusal for what would stop every other attempt too. */
function hasEnded(task: Task, { waits, operator, atWork }: Job): boolean {
  const { state, wait } = task;
  if (!wait) return state === "landing" || isFinished(state);
  if (wait.wake.by !== "capacity") return needsOperator(wait);
  if (isOutOfMoney(task)) return true;
  // The ledger counts a running session as all that it may spend, so only its end tells.
  const isPaying = ({ home }: Copy): boolean =>
    home.store.sessions.open().some(({ channel }) => channel !== null);
  if (wait.topic === "sharedBudget" && [...atWork].some(isPaying)) return false;
  const isLong = (wait.wake.atMs ?? 0) > operator.now() + BRIEF_WAIT_MS;
  if (needsOperator(wait)) throw new Refusal(wait.because, `${wait.next} Then evaluate again.`);
  if (isLong && !waits)
    throw new Refusal(
      wait.because,
      "Evaluate again later, which goes on from here, or add --wait.",
    );
  return false;
}

export function costOf({ home }: Copy): Cost {
  return totalCost(home.store.ledger.charges({ taskId: TASK_ID }));
}

async function charge(operator: Payer, home: HomeContext): Promise<void> {
  for (const session of home.store.sessions.ofTaskAndItems(TASK_ID))
    await recordInLedger(operator, home, session);
}

/** A paused project starts nothing, and lets its sessions finish. */
function pauseForRealWork(job: Job, { store, project }: ProjectContext, { home }: Copy): boolean {
  const paused = hasRealWork(job);
  if (paused === project.paused) return paused;
  if (!paused) borrowChannels(job.operator, home);
  store.projects.update(project.id, { paused });
  return paused;
}

/** What stopped an earlier evaluation may be gone, and only another try finds that out. */
function tryAgain({ home }: Copy): void {
  const task = home.store.tasks.get(TASK_ID);
  home.store.ledger.acceptUnknown();
  if (hadMishap(task) || (task.wait?.wake.by === "capacity" && !isOutOfMoney(task)))
    moveTask(home, task, (now) => wake(update(now, { counters: { delays: 0 } })));
}

/** `isEnough` ends it sooner. A task that has ended gets no tick, so it stays as it is through a restart. */
export async function runTask(
  job: Job,
  copy: Copy,
  isEnough = (): boolean => false,
): Promise<Task> {
  const { home } = copy;
  const faults: unknown[] = [];
  let engine: Engine | undefined;
  job.atWork.add(copy);
  tryAgain(copy);
  try {
    for (;;) {
      const woken = nextSignal(home.home.signals);
      await charge(job.operator, home);
      job.signal.throwIfAborted();
      if (faults.length > 0) throw faults[0];
      const context = copy.open();
      const task = home.store.tasks.get(TASK_ID);
      if (isEnough() || hasEnded(task, job)) return task;
      if (!engine) borrowChannels(job.operator, home);
      engine ??= new Engine(home, {
        onProgress: () => raiseSignal(home.home.signals),
        onError: (error) => faults.push(error),
      });
      const isPaused = pauseForRealWork(job, context, copy);
      const activity = home.store.sessions.open()[0]?.activity ?? task.wait?.because;
      if (activity ?? isPaused) job.say(activity ?? GIVING_WAY);
      engine.tick();
      await woken;
    }
  } finally {
    job.atWork.delete(copy);
    await engine?.stop();
    raiseSignal(home.home.signals);
  }
}

/** Stops its sessions, and keeps their edits. The round goes on in the next evaluation. */
export async function suspend(operator: Payer, scratch: Scratch): Promise<void> {
  // Its window is closing. The sessions carry on, and the next window adopts them.
  if (!operator.store.isOpen()) return;
  const home = scratch.homeContext;
  const wasAtWork = home.store.sessions.open().some(({ taskId }) => taskId !== null);
  await scratch.stopSessions();
  if (wasAtWork)
    moveTask(home, home.store.tasks.get(TASK_ID), (now) => delay(now, "It was stopped."));
  await charge(operator, home);
}

/** `work` must store its result, since the copy is then deleted. After a mishap it is kept, with what was paid for. */
export async function inCopy<T extends object>(
  job: Job,
  terms: Terms,
  work: (copy: Copy) => Promise<T>,
): Promise<T> {
  await giveWay(job);
  const copy = await openCopy(job.operator, terms);
  const result = await work(copy).catch(async (error: unknown) => {
    // `stopAll` tries again as the evaluation ends, and reports a failure beside this error.
    await suspend(job.operator, copy.scratch).catch(() => undefined);
    copy.home.close();
    throw error;
  });
  const isKept = "isKept" in result && result.isKept === true;
  if (isKept) copy.home.close();
  else await discard(job.operator, copy.scratch);
  return result;
}
