// The one writer of ballots. Call these inside a transaction.
import type { Ballot, Question } from "../../core/decisions/ballot";
import { keyOf } from "../../core/decisions/facts";
import { isOfStream } from "../../core/decisions/roll-up";
import { isFinished, type Task } from "../../core/tasks/task";
import { ballotOf } from "../../core/tasks/wait";
import type { Store } from "../../store/store";
import type { StoreContext } from "./context";

type Changes = Partial<Omit<Ballot, "id" | "tasks">>;

export function addBallot(
  context: StoreContext,
  { id, projectId, stream }: Task,
  question: Question,
  more: { tasks?: number[]; closesAtMs?: number } = {},
): Ballot {
  const ballot = context.store.ballots.add({
    ...question,
    projectId,
    stream,
    tasks: more.tasks ?? [id],
    state: question.colour === "green" ? "logged" : "open",
    openedAtMs: context.now(),
    closesAtMs: more.closesAtMs ?? null,
  });
  context.store.duePages.markDue(projectId, "ballot", ballot.id);
  return ballot;
}

export function revise(
  store: Store,
  { id, projectId }: Ballot,
  changes: Changes,
  joiner?: number,
): Ballot {
  const { ballots, duePages } = store;
  if (Object.keys(changes).length > 0) ballots.update(id, changes);
  if (joiner !== undefined) ballots.join(id, joiner);
  duePages.markDue(projectId, "ballot", id);
  return ballots.get(id);
}

/** The task joins the open ballot that asks the very same, if the project has one. */
export function openOrJoinBallot(context: StoreContext, task: Task, question: Question): Ballot {
  const keysOf = ({ facts }: Question): string => facts.map(keyOf).join();
  const same = context.store.ballots
    .open(task.projectId)
    .find((open) => open.topic === question.topic && keysOf(open) === keysOf(question));
  return same ? revise(context.store, same, {}, task.id) : addBallot(context, task, question);
}

export function closeBallot(context: StoreContext, ballot: Ballot, changes: Changes): void {
  revise(context.store, ballot, { closedAtMs: context.now(), ...changes });
}

/** Takes a task off a ballot that no longer applies to it, and withdraws an empty ballot. */
function leave(context: StoreContext, ballot: Ballot, taskId: number): void {
  if (ballot.state !== "open" || ballot.topic === "alarm") return;
  if (ballot.tasks.length > 1) return context.store.ballots.leave(ballot.id, taskId);
  closeBallot(context, ballot, { state: "withdrawn" });
  context.store.rulings.forget(ballot);
}

/** Updates the open ballots after a task has been saved. */
export function updateBallotsAfterMove(context: StoreContext, before: Task, after: Task): void {
  const { ballots, tasks } = context.store;
  const waitedOn = ballotOf(before.wait);
  if (waitedOn !== undefined && waitedOn !== ballotOf(after.wait))
    leave(context, ballots.get(waitedOn), after.id);
  if (!isFinished(after.state) || isFinished(before.state)) return;

  for (const ballot of ballots.open(after.projectId)) {
    if (after.state === "cancelled" && ballot.tasks.includes(after.id))
      leave(context, ballot, after.id);
    const isLeft = (task: Task): boolean =>
      task.projectId === after.projectId && isOfStream(ballot, task);
    if (ballot.topic === "alarm" && !tasks.open().some(isLeft))
      closeBallot(context, ballot, { state: "withdrawn" });
  }
}

export function closeWindows(context: StoreContext): void {
  const due = (): Ballot[] => context.store.ballots.pastVetoWindow(context.now());
  if (due().length === 0) return;
  context.store.transaction(() => {
    for (const ballot of due())
      closeBallot(context, ballot, { state: "final", closedAtMs: ballot.closesAtMs });
  });
}
