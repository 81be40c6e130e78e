import type { Assignment } from "../../core/prompt";
import type { Task } from "../../core/task";
import { clip } from "../../core/text";
import type { Line } from "../line";

const MOST_FEEDBACK_CHARACTERS = 20_000;

export function assignmentOf({ store }: Line, { id, title }: Task): Assignment {
  return { id, title, ...store.tasks.contract(id), messages: store.messages.ofTask(id) };
}

/** Leaves word for the task's next round. */
export function giveFeedback(line: Line, task: Task, from: string, text: string): void {
  const round = task.progress.rounds;
  line.store.messages.add(task.id, { round, from, text: clip(text, MOST_FEEDBACK_CHARACTERS) });
}
