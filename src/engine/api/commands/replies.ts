// A reply that goes with the operator's choice of a branch.
import { Refusal } from "../../../core/refusal";
import type { Task } from "../../../core/tasks/task";
import { OPERATOR } from "../../../core/workflows/prompt";
import { isEffect, targetOf } from "../../../core/workflows/workflow";
import type { Line } from "../../state/context";
import { phaseOf, siteOf } from "../../state/project-context";
import { logTaskEvent } from "../../state/transitions";

/** Whether the branch leads to another phase, which can read a reply. */
export function takesReply(line: Line, taskId: number, branch: string): boolean {
  const task = line.store.tasks.get(taskId);
  if (!task.wait?.choices?.includes(branch)) return false;
  const target = targetOf(phaseOf(siteOf(line, task), task), branch);
  return target !== undefined && !isEffect(target);
}

/** Call it before the branch is taken. */
export function leaveReply(line: Line, task: Task, branch: string, text?: string): void {
  if (text === undefined) return;
  if (!takesReply(line, task.id, branch))
    throw new Refusal(
      `After "${branch}" no phase of #${task.id} would read your reply.`,
      "Send the reply by itself, or choose without it.",
    );
  line.store.messages.add(task.id, { round: task.progress.rounds, from: OPERATOR, text });
  logTaskEvent(line, task, `You said: ${text}`);
}
