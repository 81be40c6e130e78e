// Red ballots: a task stops until the operator chooses. Call these inside a move.
import type { Ballot, Question } from "../../core/decisions/ballot";
import { alarmQuestion, changeQuestion } from "../../core/decisions/questions";
import { isOfStream, redsToAlarm, relatedBallot, union } from "../../core/decisions/roll-up";
import { park, waitInPlace } from "../../core/tasks/moves";
import type { Task } from "../../core/tasks/task";
import { ballotOf, onBallot, type Reason } from "../../core/tasks/wait";
import { DAY_MS } from "../../core/time";
import type { Line } from "../state/context";
import { type Halt, waitFor } from "../state/step";
import { logEvent, moveTask } from "../state/transitions";
import { close, enter, revise } from "../state/ballots";

function soundAlarm(line: Line, task: Task): void {
  const recent = line.store.ballots.openedSince(task.projectId, line.now() - DAY_MS);
  const reds = alarmOver(line, task) ? [] : redsToAlarm(recent, task);
  if (reds.length === 0) return;
  const subject = task.stream === null ? `Task #${task.id}` : `The stream "${task.stream}"`;
  const question = alarmQuestion(subject, reds);
  enter(line, task, question, { tasks: reds.flatMap(({ tasks }) => tasks) });
  logEvent(line, { projectId: task.projectId, taskId: null }, question.question);
}

function alarmOver({ store }: Line, task: Task): Ballot | undefined {
  const open = store.ballots.open(task.projectId);
  return open.find((ballot) => ballot.topic === "alarm" && isOfStream(ballot, task));
}

/** No builder starts in a stream whose alarm is open. */
export function frozen(line: Line, task: Task): Halt | undefined {
  const alarm = alarmOver(line, task);
  return alarm && waitFor(onBallot(alarm, { because: alarm.question }));
}

/** The wider question gets a new number, so that a click meant for the narrower cannot answer it. */
function merge(line: Line, task: Task, earlier: Ballot, question: Question): Ballot {
  const wider = changeQuestion(union(earlier.facts, question.facts), "red");
  const advice = [...earlier.advice, ...question.advice];
  const isLasting = earlier.isLasting || question.isLasting;
  close(line, earlier, { state: "replaced" });
  const merged = enter(
    line,
    task,
    { ...wider, advice, isLasting },
    { tasks: [...earlier.tasks, task.id] },
  );
  for (const other of earlier.tasks.map((id) => line.store.tasks.get(id))) {
    const { wait } = other;
    if (wait && ballotOf(wait) === earlier.id)
      moveTask(line, other, (now) => waitInPlace(now, onBallot(merged, wait)));
  }
  return merged;
}

function ballotFor(line: Line, task: Task, question: Question, sameAs?: Ballot): Ballot {
  if (sameAs) return revise(line, sameAs, { facts: union(sameAs.facts, question.facts) }, task.id);
  const open = line.store.ballots.open(task.projectId);
  const related =
    question.topic === "change" ? relatedBallot(open, task, question.facts) : undefined;
  if (related?.how === "join") return revise(line, related.ballot, {}, task.id);
  const ballot = related
    ? merge(line, task, related.ballot, question)
    : enter(line, task, question, { tasks: [task.id] });
  soundAlarm(line, task);
  return ballot;
}

/** Returns the task, parked on the ballot. `sameAs` is an open escalation that asks the same. */
export function raise(
  line: Line,
  task: Task,
  question: Question,
  reason: Reason,
  sameAs?: Ballot,
): Task {
  return park(task, onBallot(ballotFor(line, task, question, sameAs), reason));
}
