// Opens ballots. A red one stops its task, and green and yellow ones let it go on.
// Call these inside a move.
import type { Ballot, Question } from "../../core/decisions/ballot";
import { keyOf } from "../../core/decisions/facts";
import { alarmQuestion, changeQuestion, sentence } from "../../core/decisions/questions";
import { isOfStream, redsToAlarm, relatedBallot, union } from "../../core/decisions/roll-up";
import { park, waitInPlace } from "../../core/tasks/moves";
import type { Task } from "../../core/tasks/task";
import { ballotOf, onBallot, type Reason } from "../../core/tasks/wait";
import { DAY_MS } from "../../core/time";
import type { Store } from "../../store/store";
import { addBallot, closeBallot, revise } from "../state/ballots";
import type { StoreContext } from "../state/context";
import type { ProjectContext } from "../state/project-context";
import { type Halt, waitFor } from "../state/step";
import { logProjectEvent, logTaskEvent, moveTask } from "../state/transitions";
import type { Standing } from "./standing";

function openAlarmIfDue(context: StoreContext, task: Task): void {
  const recent = context.store.ballots.openedSince(task.projectId, context.now() - DAY_MS);
  const reds = alarmOver(context.store, task) ? [] : redsToAlarm(recent, task);
  if (reds.length === 0) return;
  const subject = task.stream === null ? `Task #${task.id}` : `The stream "${task.stream}"`;
  const question = alarmQuestion(subject, reds);
  addBallot(context, task, question, { tasks: reds.flatMap(({ tasks }) => tasks) });
  logProjectEvent(context, task.projectId, question.question);
}

function alarmOver(store: Store, task: Task): Ballot | undefined {
  const open = store.ballots.open(task.projectId);
  return open.find((ballot) => ballot.topic === "alarm" && isOfStream(ballot, task));
}

/** No builder starts in a stream whose alarm is open. */
export function alarmHalt(store: Store, task: Task): Halt | undefined {
  const alarm = alarmOver(store, task);
  return alarm && waitFor(onBallot(alarm, { because: alarm.question }));
}

/** The wider question gets a new number, so that a click meant for the narrower cannot answer it. */
function merge(context: StoreContext, task: Task, earlier: Ballot, question: Question): Ballot {
  const wider = changeQuestion(union(earlier.facts, question.facts), "red");
  const advice = [...earlier.advice, ...question.advice];
  const isLasting = earlier.isLasting || question.isLasting;
  closeBallot(context, earlier, { state: "replaced" });
  const tasks = [...earlier.tasks, task.id];
  const merged = addBallot(context, task, { ...wider, advice, isLasting }, { tasks });
  for (const other of earlier.tasks.map((id) => context.store.tasks.get(id))) {
    const { wait } = other;
    if (wait && ballotOf(wait) === earlier.id)
      moveTask(context, other, (now) => waitInPlace(now, onBallot(merged, wait)));
  }
  return merged;
}

function ballotFor(context: StoreContext, task: Task, question: Question, sameAs?: Ballot): Ballot {
  if (sameAs)
    return revise(context.store, sameAs, { facts: union(sameAs.facts, question.facts) }, task.id);
  const open = context.store.ballots.open(task.projectId);
  const related =
    question.topic === "change" ? relatedBallot(open, task, question.facts) : undefined;
  if (related?.how === "join") return revise(context.store, related.ballot, {}, task.id);
  const ballot = related
    ? merge(context, task, related.ballot, question)
    : addBallot(context, task, question);
  openAlarmIfDue(context, task);
  return ballot;
}

/** Returns the task, parked on the ballot. `sameAs` is an open escalation that asks the same. */
export function raise(
  context: StoreContext,
  task: Task,
  question: Question,
  reason: Reason,
  sameAs?: Ballot,
): Task {
  return park(task, onBallot(ballotFor(context, task, question, sameAs), reason));
}

const isOpenYellow = ({ colour, state }: Ballot): boolean =>
  colour === "yellow" && state === "open";

/** Later facts are added to a task's own yellow, and its window starts again. */
function yellowFor(
  context: Pick<ProjectContext, "config" | "now" | "store">,
  task: Task,
  question: Question,
  sameAs?: Ballot,
): Ballot {
  const closesAtMs = context.now() + context.config.ballots.vetoWindow;
  // Never a shared ballot, whose veto would revert other tasks for this one's decision.
  const isOwn = (ballot: Ballot): boolean => isOpenYellow(ballot) && ballot.tasks.length === 1;
  const open = sameAs ?? context.store.ballots.ofTask(task.id).find(isOwn);
  if (!open) return addBallot(context, task, question, { closesAtMs });
  const changes = {
    question: sameAs ? open.question : sentence(`${open.question} Also: ${question.question}`),
    facts: union(open.facts, question.facts),
    isLasting: open.isLasting || question.isLasting,
  };
  return revise(context.store, open, { ...changes, closesAtMs }, task.id);
}

export function goAhead(
  context: Pick<ProjectContext, "config" | "now" | "store">,
  task: Task,
  question: Question,
  sameAs?: Ballot,
): void {
  const ballot =
    question.colour === "green"
      ? addBallot(context, task, question)
      : yellowFor(context, task, question, sameAs);
  const isAsBuilt = question.options[0]?.effect !== "instruct";
  if (isAsBuilt) context.store.rulings.set({ ...ballot, facts: question.facts }, true);
  const how =
    ballot.colour === "green"
      ? "Logged as green"
      : `Went ahead, with a veto open (ballot ${ballot.id})`;
  logTaskEvent(context, task, `${how}: ${question.question}`);
}

/** Joins the open ballots that the task relies on, so a veto reverts it too. Closed ones are logged. */
export function noteFollowed(context: StoreContext, task: Task, ruled: Standing["ruled"]): void {
  const { ballots } = context.store;
  const own = new Set(ballots.ofTask(task.id).flatMap(({ facts }) => facts.map(keyOf)));
  const followed = ruled.filter(({ fact }) => !own.has(keyOf(fact)));
  for (const id of new Set(followed.map(({ ballotId }) => ballotId))) {
    const earlier = ballots.get(id);
    const facts = followed.flatMap(({ fact, ballotId }) => (ballotId === id ? fact : []));
    const question = sentence(`It follows decision ${id}. ${earlier.question}`);
    if (isOpenYellow(earlier)) revise(context.store, earlier, {}, task.id);
    else addBallot(context, task, { ...changeQuestion(facts, "green"), question });
  }
}
