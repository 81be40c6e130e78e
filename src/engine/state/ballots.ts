// The one writer of ballots. Call these inside a transaction.
import type { Ballot, Question } from "../../core/decisions/ballot";
import { keyOf } from "../../core/decisions/facts";
import { isOfStream } from "../../core/decisions/roll-up";
import { isFinished, type Task } from "../../core/tasks/task";
import { ballotOf } from "../../core/tasks/wait";
import type { Line } from "./context";

type Changes = Partial<Omit<Ballot, "id" | "tasks">>;

export function enter(
  line: Line,
  { projectId, stream }: Task,
  question: Question,
  more: { tasks: number[]; closesAtMs?: number },
): Ballot {
  const ballot = line.store.ballots.add({
    ...question,
    projectId,
    stream,
    tasks: more.tasks,
    state: question.colour === "green" ? "logged" : "open",
    openedAtMs: line.now(),
    closesAtMs: more.closesAtMs ?? null,
  });
  line.store.papers.markDue(projectId, "ballot", ballot.id);
  return ballot;
}

export function revise(
  line: Line,
  { id, projectId }: Ballot,
  changes: Changes,
  joiner?: number,
): Ballot {
  const { ballots, papers } = line.store;
  if (Object.keys(changes).length > 0) ballots.update(id, changes);
  if (joiner !== undefined) ballots.join(id, joiner);
  papers.markDue(projectId, "ballot", id);
  return ballots.get(id);
}

/** The task joins the open ballot that asks the very same, if the project has one. */
export function enterOnce(line: Line, task: Task, question: Question): Ballot {
  const keysOf = ({ facts }: Question): string => facts.map(keyOf).join();
  const same = line.store.ballots
    .open(task.projectId)
    .find((open) => open.topic === question.topic && keysOf(open) === keysOf(question));
  return same ? revise(line, same, {}, task.id) : enter(line, task, question, { tasks: [task.id] });
}

export function close(line: Line, ballot: Ballot, changes: Changes): void {
  revise(line, ballot, { closedAtMs: line.now(), ...changes });
}

/** A question about a task that has moved on must not be answerable for it. */
function leave(line: Line, ballot: Ballot, taskId: number): void {
  if (ballot.state !== "open" || ballot.topic === "alarm") return;
  if (ballot.tasks.length > 1) return line.store.ballots.leave(ballot.id, taskId);
  close(line, ballot, { state: "withdrawn" });
  line.store.rulings.forget(ballot);
}

/** Keeps the open ballots true to a task that has just been saved. */
export function followMove(line: Line, before: Task, after: Task): void {
  const { ballots, tasks } = line.store;
  const waitedOn = ballotOf(before.wait);
  if (waitedOn !== undefined && waitedOn !== ballotOf(after.wait))
    leave(line, ballots.get(waitedOn), after.id);
  if (!isFinished(after.state) || isFinished(before.state)) return;

  for (const ballot of ballots.open(after.projectId)) {
    if (after.state === "cancelled" && ballot.tasks.includes(after.id))
      leave(line, ballot, after.id);
    const isLeft = (task: Task): boolean =>
      task.projectId === after.projectId && isOfStream(ballot, task);
    if (ballot.topic === "alarm" && !tasks.open().some(isLeft))
      close(line, ballot, { state: "withdrawn" });
  }
}

export function closeWindows(line: Line): void {
  const due = (): Ballot[] => line.store.ballots.pastTheirWindows(line.now());
  if (due().length === 0) return;
  line.store.transaction(() => {
    for (const ballot of due())
      close(line, ballot, { state: "final", closedAtMs: ballot.closesAtMs });
  });
}
