import type { Task } from "../../../core/tasks/task";
import { clip } from "../../../core/text";
import type { Assignment } from "../../../core/workflows/prompt";
import type { Phase } from "../../../core/workflows/workflow";
import type { Store } from "../../../store/store";
import { unsettledFolders } from "../../decisions/standing";

const MAX_FEEDBACK_CHARACTERS = 20_000;

/** The phase's own criteria are numbered after the task's. */
export function assignmentOf(store: Store, task: Task, phase: Phase): Assignment {
  const { id, title, fixesTrunk } = task;
  const contract = store.tasks.contract(id);
  const criteria = [...contract.criteria, ...phase.criteria];
  const messages = store.messages.ofTask(id);
  // A revert takes work out of such a folder, and builds nothing on it.
  const folders = task.undoes === null ? unsettledFolders(store, task.projectId) : [];
  const unsettled = folders.map(({ fact }) => fact);
  return { id, title, fixesTrunk, ...contract, criteria, messages, unsettledFolders: unsettled };
}

/** Stores a message for the task's next round. */
export function giveFeedback(store: Store, task: Task, from: string, text: string): void {
  const round = task.progress.rounds;
  store.messages.add(task.id, { round, from, text: clip(text, MAX_FEEDBACK_CHARACTERS) });
}
