// Adding, editing and importing a plan.
import * as z from "zod";
import { MAX_PLAN_TASKS, plannedTask } from "../../../core/plans/plan";
import { isJson } from "../../../core/plans/records";
import { SELECTION } from "../../../core/plans/selection";
import { Refusal } from "../../../core/refusal";
import { update } from "../../../core/tasks/moves";
import type { Task } from "../../../core/tasks/task";
import { openOnto } from "../../filing/branches";
import { checkedList, checkedPlan, filePlan } from "../../filing/plans";
import { MAX_BODY_BYTES, MAX_TITLE_CHARACTERS, TOO_LARGE } from "../../filing/tasks";
import { contextOfTask, phaseOf } from "../../state/project-context";
import { moveTask } from "../../state/transitions";
import { askOperator } from "../../work/flow/ask";
import { latestPlan } from "../../work/flow/handover";
import { body, branchName, branchWarnings, criteria, projectNames, TASK_HELP } from "./add";
import { command, shortText, taskCommand, taskId } from "./command";

/** The start is not trimmed, since that would change line numbers and the first line's indent. */
const markdown = z
  .string()
  .refine((text) => body.safeParse(text).success, TOO_LARGE)
  .transform((text) => text.replaceAll(/\r\n?/g, "\n").trimEnd());

/** A tracker's JSON also holds all that it has ever finished, so it may be larger than Markdown. */
export const LIST_LIMIT = {
  maxBytes: 10 * 1024 * 1024,
  tooLarge: `${TOO_LARGE} for Markdown, or 10 MB for JSON`,
  next: "Import a file that holds a part of it.",
};

const list = z
  .string()
  .refine(
    (text) => Buffer.byteLength(text) <= (isJson(text) ? LIST_LIMIT.maxBytes : MAX_BODY_BYTES),
    LIST_LIMIT.tooLarge,
  );

const BY_OPERATOR = { seat: null, model: null, modelName: null, lineage: null, threadId: null };

/** Replaces the ballot too, so that a vote on the old plan cannot approve the new one. */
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
    const output = { summary: intro, plan };
    homeContext.store.conclusions.add({ ...earlier, ...BY_OPERATOR, slot: 0, round, output });
    const askAgain = (now: Task): Task =>
      askOperator(context, update(now, { progress: { rounds: round } }), phaseOf(context, now));
    moveTask(homeContext, task, askAgain);
    return `The plan of #${task.id} is saved.`;
  },
});

export const importPlan = command({
  input: z.object({
    plan: list,
    name: z.string().default("plan"),
    folder: z.string().optional(),
    only: z.string().max(2000).regex(SELECTION, "expected task numbers, such as 3,5-9").optional(),
    stream: shortText(100).optional(),
    onto: branchName.optional(),
  }),
  run(context, project, { plan, onto, ...options }) {
    const onBranch = openOnto(context, project.id, onto);
    const read = checkedList(onBranch, plan, options.folder).plan;
    const filed = filePlan(onBranch, read, { ...options, isImport: true });
    const warnings = [...filed.warnings, ...branchWarnings(onBranch)];
    return { ...filed, taskId: filed.taskIds[0], warnings };
  },
});

const taskOfPlan = z.strictObject({
  title: shortText(MAX_TITLE_CHARACTERS).describe(TASK_HELP.title),
  body: body.default("").describe(TASK_HELP.body),
  criteria: criteria.default([]).describe(TASK_HELP.criteria),
  after: z
    .array(z.int().positive())
    .default([])
    .describe("The earlier tasks of this plan that must land first, counted from 1."),
  project: shortText(1000).optional().describe("Another project, in which it is built."),
  reads: projectNames.default([]).describe(TASK_HELP.reads),
  workflow: z.string().optional().describe(TASK_HELP.workflow),
});

export const addPlan = command({
  input: z.object({
    title: shortText(MAX_TITLE_CHARACTERS),
    summary: body.default(""),
    tasks: z.array(taskOfPlan).min(1).max(MAX_PLAN_TASKS),
    stream: shortText(100).optional(),
  }),
  tool: {
    name: "add_plan",
    description:
      "Queue several tasks as one stream, in one project or in several. Sending the same plan again files only what is new.",
    fields: {
      title: "One line. It names the stream.",
      summary: "Markdown that every task's builder is given: the goal and the decisions made.",
      tasks: "In order. Each must make sense alone, and leave the checks passing.",
      stream: "Another name for the stream.",
    },
  },
  run(homeContext, project, { title, summary, tasks, stream }) {
    const planned = tasks.map((task, at) => {
      const later = task.after.find((number) => number > at);
      if (later === undefined) return plannedTask({ ...task, number: at + 1, line: at + 1 });
      const because = `Task ${at + 1} waits for task ${later}, which does not come before it.`;
      throw new Refusal(because, "Put the tasks in order. Nothing was filed.", "input");
    });
    const context = openOnto(homeContext, project.id);
    const plan = { title, intro: summary, tasks: planned, leftOut: [] };
    const filed = filePlan(context, plan, { name: title, stream, isImport: true });
    return { ...filed, warnings: [...filed.warnings, ...branchWarnings(context)] };
  },
});
