// Choosing a branch at an operator phase, with an optional reply.
import * as z from "zod";
import { Refusal } from "../../../core/refusal";
import type { Task } from "../../../core/tasks/task";
import { ballotOf } from "../../../core/tasks/wait";
import { choiceTitle } from "../../../core/titles";
import { OPERATOR } from "../../../core/workflows/prompt";
import { isEffect, REPLY, targetOf } from "../../../core/workflows/workflow";
import type { HomeContext, StoreContext } from "../../state/context";
import { contextOfTask, phaseOf } from "../../state/project-context";
import { logTaskEvent, moveTask } from "../../state/transitions";
import { follow } from "../../work/flow/follow";
import { freeText, taskCommand, taskId } from "./command";

/** Whether the branch leads to another phase, which can read a reply. */
export function takesReply(context: HomeContext, taskId: number, branch: string): boolean {
  const task = context.store.tasks.get(taskId);
  if (!task.wait?.choices?.includes(branch)) return false;
  const target = targetOf(phaseOf(contextOfTask(context, task), task), branch);
  return target !== undefined && !isEffect(target);
}

/** Returns the message's id. */
export function addOperatorMessage(context: StoreContext, task: Task, text: string): number {
  logTaskEvent(context, task, `You said: ${text}`);
  return context.store.messages.add(task.id, { round: task.progress.rounds, from: OPERATOR, text });
}

/** Stores a reply for the next phase. Call it before the branch is taken. */
export function leaveReply(context: HomeContext, task: Task, branch: string, text?: string): void {
  if (text === undefined) return;
  if (!takesReply(context, task.id, branch))
    throw new Refusal(
      `After "${branch}" no phase of #${task.id} would read your reply.`,
      "Send the reply by itself, or choose without it.",
    );
  addOperatorMessage(context, task, text);
}

/** Moves the task along `branch`. Returns the last event that this added to its history. */
export function takeBranch(
  homeContext: HomeContext,
  task: Task,
  branch: string,
  event?: string,
): string {
  const context = contextOfTask(homeContext, task);
  const mark = homeContext.store.events.latestId();
  moveTask(homeContext, task, (now) => follow(context, now, branch), event);
  const own = homeContext.store.events
    .after(mark)
    .filter((one) => one.taskId === task.id && one.text !== event);
  return own.at(-1)?.text ?? "";
}

export const choose = taskCommand({
  cli: {
    name: "choose",
    description: "take one of the choices that a task waits for",
    args: {
      choice: {
        syntax: "<choice>",
        help: 'such as "specify", which turns a conversation into a plan',
      },
    },
    listedBefore: "plan",
  },
  input: z.object({
    id: taskId,
    choice: z.string().trim().toLowerCase(),
    reply: freeText.optional(),
  }),
  isAvailable: ({ wait }) =>
    wait?.choices?.some((choice) => choice !== REPLY) === true && ballotOf(wait) === undefined,
  otherwise: {
    cannot: "take a choice",
    next: 'Open the task to see what would move it, or run "millwright show".',
  },
  run(context, task, { choice, reply }) {
    const choices = task.wait?.choices?.filter((one) => one !== REPLY) ?? [];
    if (!choices.includes(choice))
      throw new Refusal(
        `#${task.id} has no choice "${choice}".`,
        `Choose ${choices.join(" or ")}.`,
        "input",
      );
    leaveReply(context, task, choice, reply);
    const title = choiceTitle(choice);
    return `#${task.id}: ${title}. ${takeBranch(context, task, choice, `You chose "${title}".`)}`.trim();
  },
});
