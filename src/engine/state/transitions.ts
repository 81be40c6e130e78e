// The one writer of tasks.
import { accessQuestion } from "../../core/decisions/access";
import { messageOf, Refusal } from "../../core/refusal";
import { cancel, delay, isGivenUp, park, parkUntilRetry, retry, setBack } from "../../core/tasks/moves";
import { isFinished, mayMove, type Task } from "../../core/tasks/task";
import { forOutage, onBallot } from "../../core/tasks/wait";
import { clip } from "../../core/text";
import { looksLikeOutage } from "../../core/verdicts/outages";
import type { CheckedTask } from "../../store/tasks";
import { enterOnce, followMove } from "./ballots";
import { allowingForFullDisk } from "./full-disk";
import type { Line } from "./context";
import { configSources, whenFilesChange } from "./project-context";
import { type Halt, waitFor } from "./step";

const MOST_EVENT_CHARACTERS = 1000;

export function logEvent(
  line: Line,
  about: { projectId: number; taskId: number | null },
  text: string,
): void {
  const { projectId, taskId } = about;
  line.store.events.add({
    projectId,
    taskId,
    atMs: line.now(),
    text: clip(text, MOST_EVENT_CHARACTERS),
  });
}

export function logTaskEvent(line: Line, { projectId, id }: Task, text: string): void {
  logEvent(line, { projectId, taskId: id }, text);
}

/** Whether the task is still where it was when a step read it. The operator may have moved it. */
export function isCurrent(line: Line, task: Task): boolean {
  const stored = line.store.tasks.get(task.id);
  return stored.state === task.state && stored.progress.attempt === task.progress.attempt;
}

function checked(before: Task, after: Task): CheckedTask {
  if (mayMove(before.state, after.state, after.commit !== null)) return after as CheckedTask;
  throw new Error(`Task ${before.id} cannot go from ${before.state} to ${after.state}.`);
}

/** For a move that is no news, so the task's history and the time of its last change stay as they are. */
export function tidyTask({ store }: Line, id: number, move: (task: Task) => Task): void {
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
  line: Line,
  task: Task,
  move: (task: Task) => Task,
  event?: string,
): boolean {
  return line.store.transaction(() => {
    if (!isCurrent(line, task)) return false;
    const before = line.store.tasks.get(task.id);
    const moved = move(before);
    const after = isGivenUp(moved) ? cancel(moved) : moved;
    line.store.tasks.save(checked(before, after), line.now());
    followMove(line, before, after);
    if (after.state !== before.state) line.store.pullRequests.nudge("taskId", task.id);
    if (after.state === "cancelled" || after.state === "failed") tearDown(line, before);
    else if (before.state === "cancelled") takeUp(line, after);

    const why = moved.wait && moved.wait !== before.wait ? moved.wait.because : event;
    const text = after === moved ? why : `Given up, as it is only advice. ${why}`;
    if (text !== undefined) logTaskEvent(line, task, text);
    return true;
  });
}

/** No item outlives the run that it is part of. One that is being put on trunk is let finish. */
function tearDown(line: Line, { id, progress }: Task): void {
  for (const item of progress.itemTasks.map((own) => line.store.tasks.get(own))) {
    const isLanding = line.store.projects.get(item.projectId).intent?.tasks.includes(item.id);
    if (!isFinished(item.state) && !isLanding)
      moveTask(line, item, cancel, `Cancelled with #${id}.`);
  }
}

/** A cancelled run goes on with the items that it had, so that none which finished is done twice. */
function takeUp(line: Line, { id, progress }: Task): void {
  for (const item of progress.itemTasks.map((own) => line.store.tasks.get(own)))
    if (item.state === "cancelled") moveTask(line, item, retry, `Retried with #${id}.`);
}

/** Three tries in a row would all fall within one outage. */
function waitingOutOutages(halt: Halt): Halt {
  if (halt.kind !== "setback") return halt;
  const lastWords = [halt.because, ...(halt.detail?.split("\n").slice(-3) ?? [])].join("\n");
  return looksLikeOutage(lastWords) ? waitFor(forOutage(halt.because, halt.detail)) : halt;
}

export function applyHalt(line: Line, task: Task, cause: Halt): void {
  const halt = waitingOutOutages(allowingForFullDisk(line.home, cause));
  if (halt.kind === "wait")
    moveTask(line, task, (now) => parkUntilRetry(now, halt.wait, line.now()));
  if (halt.kind === "denied") {
    const question = accessQuestion(halt, halt.denial);
    const reason = { because: question.question, detail: halt.detail, topic: "access" as const };
    moveTask(line, task, (now) => park(now, onBallot(enterOnce(line, now, question), reason)));
  }
  if (halt.kind === "delay")
    moveTask(line, task, (now) => delay(now, halt.because, halt.tooLittleUsd), halt.because);
  if (halt.kind === "setback") {
    const event = task.isAdvisory ? halt.because : `${halt.because} Trying again.`;
    moveTask(line, task, (now) => setBack(now, halt.because, halt.detail), event);
  }
}

/** A refusal here is about the config, which the operator can mend. Anything else is a setback. */
export function haltOn(line: Line, projectId: number, error: unknown): Halt {
  if (!(error instanceof Refusal)) return { kind: "setback", because: clip(messageOf(error), 500) };
  const wake = whenFilesChange(configSources(line, line.store.projects.get(projectId)));
  return waitFor({ because: error.because, next: error.next, wake });
}
