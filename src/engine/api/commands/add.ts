// The commands that write a task's contract.
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { criterion } from "../../../config/scalars";
import { sizes } from "../../../core/capacity/sizing";
import { vagueness } from "../../../core/contract";
import { Refusal } from "../../../core/refusal";
import { edit, reopen, retry } from "../../../core/tasks/moves";
import { isTakenOver } from "../../../core/tasks/take-over";
import { isFinished, type Task } from "../../../core/tasks/task";
import { awaitsAnswer } from "../../../core/tasks/wait";
import { MAX_ITEMS } from "../../../core/workflows/conclusion";
import { REPLY } from "../../../core/workflows/workflow";
import { fileTask, MAX_BODY_BYTES, MAX_TITLE_CHARACTERS, TOO_LARGE } from "../../filing/tasks";
import {
  contextOfTask,
  openProject,
  type ProjectContext,
  taskIn,
} from "../../state/project-context";
import { moveTask } from "../../state/transitions";
import { follow } from "../../work/flow/follow";
import { command, shortText, taskCommand, taskId } from "./command";

export const body = z
  .string()
  .refine((text) => Buffer.byteLength(text) <= MAX_BODY_BYTES, TOO_LARGE)
  .transform((text) => text.replaceAll(/\r\n?/g, "\n").trim());
const criteria = z.array(shortText(2000).pipe(criterion)).max(50);
const permission = z
  .string()
  .max(500)
  .regex(/^[\w-]+:\S.*$/, "expected KIND:NAME");
const allow = z.array(permission).max(50);

/** Why the task may be too vague. It matters only if its workflow starts with a builder. */
function vaguenessOf(
  { definitions }: Pick<ProjectContext, "definitions">,
  task: { title: string; body: string; criteria: string[]; workflow: string },
): string | undefined {
  const workflow = definitions.workflows.get(task.workflow);
  const role = definitions.roles.get(workflow?.phases[workflow.start]?.role ?? "");
  return role?.access === "edit" ? vagueness(task) : undefined;
}

export const add = command({
  input: z.object({
    title: shortText(MAX_TITLE_CHARACTERS),
    body: body.default(""),
    workflow: z.string().default("feature"),
    priority: z.int("expected a whole number").default(0),
    after: z.array(taskId).default([]),
    size: z.enum(sizes).optional(),
    stream: shortText(100).optional(),
    criteria: criteria.default([]),
    allow: allow.default([]),
    items: z.array(shortText(200)).max(MAX_ITEMS).default([]),
    key: z.string().min(1).max(500).optional(),
    fixesTrunk: z.boolean().default(false),
    budgetUsd: z.number().min(0).nullable().default(null),
  }),
  run(homeContext, project, filing) {
    const { key } = filing;
    const existing =
      key === undefined ? undefined : homeContext.store.tasks.withKey(project.id, key);
    if (existing) return { said: `#${existing.id} already has this key.`, taskId: existing.id };

    const context = openProject(homeContext, project.id);
    for (const id of filing.after) taskIn(homeContext.store, project, id);
    const { id, title } = fileTask(context, filing);
    const vague = vaguenessOf(context, filing);
    const advice = vague && `This task may be too vague to check. ${vague}`;
    return { said: `Queued #${id}: ${title}`, taskId: id, advice };
  },
});

/** Reopens work built to the old contract. Adding only a permission needs no new round. */
function afterAmendment(task: Task, isRewritten: boolean): Task {
  if (isTakenOver(task)) return task;
  const { stage, rounds } = task.progress;
  const { report } = task.build;
  const isStopped = awaitsAnswer(task.wait);
  const isBuilt = stage !== "work" && report?.status !== "escalate";
  if (!isRewritten && isBuilt) return isStopped ? retry(task) : task;
  return isStopped || (isRewritten && rounds > 0) ? reopen(task) : task;
}

/** Only before the first round. Afterwards the title is in a commit, and perhaps a pull request. */
export const rename = taskCommand({
  input: z.object({ id: taskId, title: shortText(MAX_TITLE_CHARACTERS) }),
  isAvailable: ({ state, progress }) =>
    (state === "queued" || state === "waiting") && progress.rounds === 0,
  otherwise: {
    cannot: "be renamed",
    next: "Only a task that has not begun can. Amend it instead.",
  },
  run(context, task, { title }) {
    moveTask(context, task, (now) => edit(now, { title }), `Renamed from: ${task.title}`);
    context.store.duePages.markDue(task.projectId, "contract", task.id);
    return `#${task.id} is renamed.`;
  },
});

/** A description or criteria replace the old ones. Permissions are added. */
export const amend = taskCommand({
  input: z.object({
    id: taskId,
    body: body.optional(),
    criteria: criteria.optional(),
    allow: allow.default([]),
  }),
  isAvailable: ({ state }) => !isFinished(state),
  otherwise: { cannot: "be amended", next: "Add a new task." },
  run(context, task, changes) {
    const old = context.store.tasks.contract(task.id);
    const contract = {
      body: changes.body ?? old.body,
      criteria: changes.criteria ?? old.criteria,
      allow: [...new Set([...old.allow, ...changes.allow])],
    };
    if (isDeepStrictEqual(contract, old)) {
      const next = "Give a new description, new criteria or a permission.";
      throw new Refusal(`That changes nothing in #${task.id}.`, next, "input");
    }
    const version = context.store.tasks.amend(task.id, contract);
    context.store.duePages.markDue(task.projectId, "contract", task.id);
    const isRewritten = !isDeepStrictEqual({ ...contract, allow: old.allow }, old);
    const event = `You amended its contract, which is now version ${version}.`;
    // A result awaiting approval was made for the old contract, so it is redone, as after a reply.
    const isStale = isRewritten && task.wait?.choices?.includes(REPLY);
    const move = (now: Task): Task =>
      isStale ? follow(contextOfTask(context, task), now, REPLY) : afterAmendment(now, isRewritten);
    moveTask(context, task, move, event);
    return `The contract of #${task.id} is now version ${version}.`;
  },
});
