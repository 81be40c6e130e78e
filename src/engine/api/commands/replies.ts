// A reply that goes with the operator's choice of a branch.
import { Refusal } from "../../../core/refusal";
import type { Task } from "../../../core/tasks/task";
import { OPERATOR } from "../../../core/workflows/prompt";
import { isEffect, targetOf } from "../../../core/workflows/workflow";
import type { HomeContext } from "../../state/context";
import { contextOfTask, phaseOf } from "../../state/project-context";
import { logTaskEvent } from "../../state/transitions";

/** Whether the branch leads to another phase, which can read a reply. */
export function takesReply(context: HomeContext, taskId: number, branch: string): boolean {
  const task = context.store.tasks.get(taskId);
  if (!task.wait?.choices?.includes(branch)) return false;
  const target = targetOf(phaseOf(contextOfTask(context, task), task), branch);
  return target !== undefined && !isEffect(target);
}

/** Call it before the branch is taken. */
export function leaveReply(context: HomeContext, task: Task, branch: string, text?: string): void {
  if (text === undefined) return;
  if (!takesReply(context, task.id, branch))
    throw new Refusal(
      `After "${branch}" no phase of #${task.id} would read your reply.`,
      "Send the reply by itself, or choose without it.",
    );
  context.store.messages.add(task.id, { round: task.progress.rounds, from: OPERATOR, text });
  logTaskEvent(context, task, `You said: ${text}`);
}
