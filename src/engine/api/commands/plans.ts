// Editing and importing a plan.
import * as z from "zod";
import { isJson } from "../../../core/plans/records";
import { SELECTION } from "../../../core/plans/selection";
import { Refusal } from "../../../core/refusal";
import { update } from "../../../core/tasks/moves";
import type { Task } from "../../../core/tasks/task";
import { openOnto } from "../../filing/branches";
import { checkedPlan, filePlan } from "../../filing/plans";
import { MAX_BODY_BYTES, TOO_LARGE } from "../../filing/tasks";
import { contextOfTask, phaseOf } from "../../state/project-context";
import { moveTask } from "../../state/transitions";
import { askOperator } from "../../work/flow/ask";
import { latestPlan } from "../../work/flow/handover";
import { body, branchName, branchWarnings } from "./add";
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
    const filed = filePlan(onBranch, plan, { ...options, isImport: true });
    const warnings = [...filed.warnings, ...branchWarnings(onBranch)];
    return { ...filed, taskId: filed.taskIds[0], warnings };
  },
});
