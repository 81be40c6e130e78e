// The commands of a workflow's operator: choosing a branch, and editing or importing a plan.
import * as z from "zod";
import { Refusal } from "../../../core/refusal";
import { withProgress } from "../../../core/tasks/moves";
import type { Task } from "../../../core/tasks/task";
import { ballotOf } from "../../../core/tasks/wait";
import { REPLY } from "../../../core/workflows/workflow";
import { checkedPlan, filePlan } from "../../filing/plans";
import { TOO_LARGE } from "../../filing/tasks";
import type { HomeContext } from "../../state/context";
import { contextOfTask, openProject, phaseOf } from "../../state/project-context";
import { moveTask } from "../../state/transitions";
import { askOperator } from "../../work/flow/ask";
import { follow } from "../../work/flow/follow";
import { latestPlan } from "../../work/flow/handover";
import { body } from "./add";
import { TASK_NUMBER } from "./cli-usage";
import { command, phrase, taskCommand, taskId, words } from "./command";
import { leaveReply } from "./replies";

/** Its start is not trimmed, since the first line's number and indent both count. */
const markdown = z
  .string()
  .refine((text) => body.safeParse(text).success, TOO_LARGE)
  .transform((text) => text.replaceAll(/\r\n?/g, "\n").trimEnd());

/** Returns what came of it: the last thing that the move put in the task's history. */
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
      id: TASK_NUMBER,
      choice: {
        syntax: "<choice>",
        help: 'such as "specify", which turns a conversation into a plan',
      },
    },
    listedBefore: "plan",
  },
  input: z.object({ id: taskId, choice: z.string().trim().toLowerCase(), reply: words.optional() }),
  isAvailable: ({ wait }) =>
    wait?.choices?.some((choice) => choice !== REPLY) === true && ballotOf(wait) === undefined,
  otherwise: { cannot: "take a choice", next: 'See what would move it with "millwright show".' },
  run(context, task, { choice, reply }) {
    const choices = task.wait?.choices?.filter((one) => one !== REPLY) ?? [];
    if (!choices.includes(choice))
      throw new Refusal(
        `#${task.id} has no choice "${choice}".`,
        `Choose ${choices.join(" or ")}.`,
        "input",
      );
    leaveReply(context, task, choice, reply);
    return `#${task.id}: ${choice}. ${takeBranch(context, task, choice, `You chose "${choice}".`)}`.trim();
  },
});

/** The ballot is asked afresh, so that no vote cast on the old words can file the new. */
export const editPlan = taskCommand({
  input: z.object({ id: taskId, plan: markdown }),
  isAvailable: ({ wait }) => wait?.choices !== undefined,
  otherwise: { cannot: "have its plan edited", next: "Edit it while it waits for your approval." },
  run(homeContext, task, { plan }) {
    const earlier = latestPlan(homeContext.store, task.id);
    if (!earlier) throw new Refusal(`#${task.id} has no plan yet.`, "Have it make one first.");
    if (earlier.output.plan?.trimEnd() === plan) return `The plan of #${task.id} is unchanged.`;
    const context = contextOfTask(homeContext, task);
    const { intro } = checkedPlan(context, plan);
    const round = task.progress.rounds + 1;
    const author = {
      slot: 0,
      seat: null,
      model: null,
      modelName: null,
      lineage: null,
      threadId: null,
    };
    homeContext.store.conclusions.add({
      ...earlier,
      ...author,
      round,
      output: { summary: intro, plan },
    });
    const askAgain = (now: Task): Task =>
      askOperator(context, withProgress(now, { rounds: round }), phaseOf(context, now));
    moveTask(homeContext, task, askAgain);
    return `The plan of #${task.id} is saved.`;
  },
});

export const importPlan = command({
  input: z.object({
    plan: markdown,
    name: z.string().default("plan"),
    stream: phrase(100).optional(),
  }),
  run(context, project, { plan, name, stream }) {
    const filed = filePlan(openProject(context, project.id), plan, {
      name,
      stream,
      isImport: true,
    });
    return { ...filed, taskId: filed.taskIds[0] };
  },
});
