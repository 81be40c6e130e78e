// The one writer of tasks.
import { ConfigError } from "../../config/yaml-file";
import { accessQuestion } from "../../core/decisions/access";
import { messageOf, Refusal } from "../../core/refusal";
import {
  cancel,
  delay,
  isGivenUp,
  park,
  parkUntilRetry,
  retry,
  retryOrFail,
} from "../../core/tasks/moves";
import { isFinished, mayMove, type Task } from "../../core/tasks/task";
import { forOutage, onBallot } from "../../core/tasks/wait";
import { clip } from "../../core/text";
import { looksLikeOutage } from "../../core/verdicts/outages";
import type { Store } from "../../store/store";
import type { CheckedTask } from "../../store/tasks";
import { openOrJoinBallot, updateBallotsAfterMove } from "./ballots";
import type { HomeContext, StoreContext } from "./context";
import { allowingForFullDisk } from "./full-disk";
import { configSources, whenFilesChange } from "./project-context";
import { type Halt, waitFor } from "./step";

const MAX_EVENT_CHARACTERS = 1000;

export function logEvent(
  context: StoreContext,
  about: { projectId: number; taskId: number | null },
  text: string,
): void {
  const { projectId, taskId } = about;
  const clipped = clip(text, MAX_EVENT_CHARACTERS);
  context.store.events.add({ projectId, taskId, atMs: context.now(), text: clipped });
}

export function logProjectEvent(context: StoreContext, projectId: number, text: string): void {
  logEvent(context, { projectId, taskId: null }, text);
}

export function logTaskEvent(context: StoreContext, { projectId, id }: Task, text: string): void {
  logEvent(context, { projectId, taskId: id }, text);
}

/** Whether the task is still where it was when a step read it. The operator may have moved it. */
export function isCurrent(store: Store, task: Task): boolean {
  const stored = store.tasks.get(task.id);
  return stored.state === task.state && stored.progress.attempt === task.progress.attempt;
}

function checked(before: Task, after: Task): CheckedTask {
  if (mayMove(before.state, after.state, after.commit !== null)) return after as CheckedTask;
  throw new Error(`Task ${before.id} cannot go from ${before.state} to ${after.state}.`);
}

/** Applies a move without an event, and without changing `changedAtMs`. */
export function moveSilently(store: Store, id: number, move: (task: Task) => Task): void {
  store.transaction(() => {
    const before = store.tasks.get(id);
    store.tasks.save(checked(before, move(before)), before.changedAtMs);
  });
}

/**
 * Applies a move and records its event in one transaction, with whatever else `move` writes. It
 * does nothing, and returns false, if the task is no longer current. A wait is its own event.
 */
export function moveTask(
  context: StoreContext,
  task: Task,
  move: (task: Task) => Task,
  event?: string,
): boolean {
  return context.store.transaction(() => {
    if (!isCurrent(context.store, task)) return false;
    const before = context.store.tasks.get(task.id);
    const moved = move(before);
    const after = isGivenUp(moved) ? cancel(moved) : moved;
    context.store.tasks.save(checked(before, after), context.now());
    updateBallotsAfterMove(context, before, after);
    if (after.state !== before.state) context.store.pullRequests.nudge("taskId", task.id);
    if (after.state === "cancelled" || after.state === "failed") cancelItems(context, before);
    else if (before.state === "cancelled") retryItems(context, after);

    const why = moved.wait && moved.wait !== before.wait ? moved.wait.because : event;
    const text = after === moved ? why : `Given up, as it is only advice. ${why}`;
    if (text !== undefined) logTaskEvent(context, task, text);
    return true;
  });
}

/** Cancels a task's items, except any that is being put on trunk right now. */
function cancelItems(context: StoreContext, { id, progress }: Task): void {
  for (const item of progress.itemTasks.map((own) => context.store.tasks.get(own))) {
    const isLanding = context.store.projects.get(item.projectId).intent?.tasks.includes(item.id);
    if (!isFinished(item.state) && !isLanding)
      moveTask(context, item, cancel, `Cancelled with #${id}.`);
  }
}

/** Retries the cancelled items of a retried task, so that finished ones are not done twice. */
function retryItems(context: StoreContext, { id, progress }: Task): void {
  for (const item of progress.itemTasks.map((own) => context.store.tasks.get(own)))
    if (item.state === "cancelled") moveTask(context, item, retry, `Retried with #${id}.`);
}

/** Turns a failure from an outage into a timed wait. Quick retries would all fail too. */
function waitingOutOutages(halt: Halt): Halt {
  if (halt.kind !== "failure") return halt;
  const tail = [halt.because, ...(halt.detail?.split("\n").slice(-3) ?? [])].join("\n");
  return looksLikeOutage(tail) ? waitFor(forOutage(halt.because, halt.detail)) : halt;
}

export function applyHalt(
  context: Pick<HomeContext, "home" | "now" | "store">,
  task: Task,
  cause: Halt,
): void {
  const halt = waitingOutOutages(allowingForFullDisk(context.home, cause));
  if (halt.kind === "wait")
    moveTask(context, task, (now) => parkUntilRetry(now, halt.wait, context.now()));
  if (halt.kind === "denied") {
    const question = accessQuestion(halt, halt.denial);
    const reason = { because: question.question, detail: halt.detail, topic: "access" as const };
    moveTask(context, task, (now) =>
      park(now, onBallot(openOrJoinBallot(context, now, question), reason)),
    );
  }
  if (halt.kind === "delay")
    moveTask(context, task, (now) => delay(now, halt.because, halt.tooLittleUsd), halt.because);
  if (halt.kind === "failure") {
    const event = task.isAdvisory ? halt.because : `${halt.because} Trying again.`;
    moveTask(context, task, (now) => retryOrFail(now, halt.because, halt.detail), event);
  }
}

/** A refusal here is about the config, which the operator can mend. Anything else is a failure. */
export function haltOn(context: HomeContext, projectId: number, error: unknown): Halt {
  if (!(error instanceof Refusal)) return { kind: "failure", because: clip(messageOf(error), 500) };
  const wake = whenFilesChange(configSources(context, context.store.projects.get(projectId)));
  const [problem] = error instanceof ConfigError ? error.problems : [];
  const place = problem && { file: problem.file, line: problem.line, column: problem.column };
  return waitFor({ because: error.because, next: error.next, wake, ...(place && { place }) });
}
