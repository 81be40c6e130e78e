// Sends a task back to its builder from the merge queue, or from its pull request.
import { sendBack, sendBackFree, wake } from "../../core/tasks/moves";
import type { Task } from "../../core/tasks/task";
import type { GateRecord } from "../../core/verdicts/evidence";
import { phaseOf, type ProjectContext } from "../state/project-context";
import { moveTask } from "../state/transitions";
import { giveFeedback } from "../work/prompts/assignment";

export function returnToBuilder(
  context: Pick<ProjectContext, "definitions" | "now" | "store">,
  task: Task,
  because: string,
): void {
  const back = (now: Task): Task => sendBackFree(wake(now), phaseOf(context, now).retry, because);
  moveTask(context, task, back, because);
}

/** True if the operator has said something that the builder must hear before the task lands. */
export function returnForMessage(
  context: Pick<ProjectContext, "definitions" | "now" | "store">,
  task: Task,
): boolean {
  if (!context.store.messages.hasUnheardNote(task.id)) return false;
  const because = "Your message came after the builder had finished, so it gets another round.";
  returnToBuilder(context, task, because);
  return true;
}

type Failure = Pick<GateRecord, "gate" | "candidate"> & {
  because: string;
  /** What the builder is told, and by whom. */
  feedback: string;
  from: string;
};

/** It goes on record as a gate's failure, and costs a round. Call it inside a move. */
export function sendBackFailed(
  context: Pick<ProjectContext, "definitions" | "store">,
  task: Task,
  failure: Failure,
): Task {
  const { gate, candidate, because, feedback, from } = failure;
  context.store.gateResults.record(task.id, {
    gate,
    outcome: "failed",
    summary: because,
    round: task.progress.rounds,
    candidate,
    memoryKey: null,
    notes: {},
    facts: [],
  });
  context.store.duePages.markDue(task.projectId, "round", task.id);
  giveFeedback(context.store, task, from, feedback);
  return sendBack(task, phaseOf(context, task).retry, because, feedback);
}
