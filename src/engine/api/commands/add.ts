// The command that adds a task, and the input that it shares with `amend`.
import * as z from "zod";
import { criterion } from "../../../config/scalars";
import { sizes } from "../../../core/capacity/sizing";
import { obstacleText } from "../../../core/refusal";
import { vagueness } from "../../../core/contract";
import type { Task } from "../../../core/tasks/task";
import { MAX_ITEMS } from "../../../core/workflows/conclusion";
import { openOnto, upstreamWarning } from "../../filing/branches";
import { fileTask, MAX_BODY_BYTES, MAX_TITLE_CHARACTERS, TOO_LARGE } from "../../filing/tasks";
import { numberedFrom, projectsToRead, taskToWaitFor } from "../../state/other-projects";
import type { ProjectContext } from "../../state/project-context";
import { logTaskEvent } from "../../state/transitions";
import { command, shortText, taskId } from "./command";

export const body = z
  .string()
  .refine((text) => Buffer.byteLength(text) <= MAX_BODY_BYTES, TOO_LARGE)
  .transform((text) => text.replaceAll(/\r\n?/g, "\n").trim());
export const criteria = z.array(shortText(2000).pipe(criterion)).max(50);
const permission = z
  .string()
  .max(500)
  .regex(/^[\w-]+:\S.*$/, "expected KIND:NAME");
export const allow = z.array(permission).max(50);
export const projectNames = z.array(shortText(1000)).max(10);
export const branchName = shortText(250).transform((name) => name.replace(/^refs\/heads\//, ""));

/** The commits that work on this branch will lack: its upstream's, and those of tasks for another. */
export function branchWarnings(context: ProjectContext, dependencies: Task[] = []): string[] {
  const { trunk } = context;
  const stale = upstreamWarning(context);
  const elsewhere = dependencies.filter(
    ({ projectId, target }) => projectId === context.project.id && (target ?? trunk) !== trunk,
  );
  return [
    ...(stale ? [obstacleText(stale)] : []),
    ...elsewhere.map(
      ({ id, target }) => `#${id} is for ${target}, so its change does not reach ${trunk}.`,
    ),
  ];
}

/** Why the task may be too vague. It matters only if its workflow starts with a builder. */
function vaguenessOf(
  { definitions }: Pick<ProjectContext, "definitions">,
  task: { title: string; body: string; criteria: string[]; workflow: string },
): string | undefined {
  const workflow = definitions.workflows.get(task.workflow);
  const role = definitions.roles.get(workflow?.phases[workflow.start]?.role ?? "");
  return role?.access === "edit" ? vagueness(task) : undefined;
}

export const ONTO_HELP = "The branch to land on. By default the project's trunk.";

export const TASK_HELP = {
  title: "One line, in the imperative.",
  body: "Markdown. The builder sees nothing of this chat, so give the goal, the decisions made, the files that matter and what to leave alone.",
  criteria:
    'What must be true when it is done. Each is a sentence, or one of "exists: PATH", "present: TEXT in GLOB", "absent: /RE/ in GLOB" and "run: COMMAND".',
  reads: "Other projects whose trunk its agents may read, by name.",
  workflow: '"feature" by default, or "bugfix".',
};

export const ontoEvent = (branch: string): string => `It builds on ${branch} and lands there.`;

export const add = command({
  input: z.object({
    title: shortText(MAX_TITLE_CHARACTERS),
    body: body.default(""),
    workflow: z.string().default("feature"),
    priority: z.int("expected a whole number").default(0),
    after: z.array(taskId).default([]),
    size: z.enum(sizes).optional(),
    stream: shortText(100).optional(),
    onto: branchName.optional(),
    criteria: criteria.default([]),
    allow: allow.default([]),
    items: z.array(shortText(200)).max(MAX_ITEMS).default([]),
    reads: projectNames.default([]),
    key: z.string().min(1).max(500).optional(),
    fixesTrunk: z.boolean().default(false),
    budgetUsd: z.number().min(0).nullable().default(null),
  }),
  tool: {
    name: "add_task",
    description: "Queue one task. An agent builds it, and it lands once checked and reviewed.",
    fields: {
      ...TASK_HELP,
      after: "The numbers of tasks that must land first, in any project.",
      stream: "A name that groups related tasks.",
      onto: ONTO_HELP,
      key: "Adding again with the same key, such as a ticket's id, returns the same task.",
    },
  },
  run(homeContext, project, filing) {
    const { key, onto } = filing;
    const existing =
      key === undefined ? undefined : homeContext.store.tasks.withKey(project.id, key);
    if (existing) return { said: `#${existing.id} already has this key.`, taskId: existing.id };

    const context = openOnto(homeContext, project.id, onto);
    const { store } = context;
    const dependencies = filing.after.map((id) => taskToWaitFor(store, id));
    const reads = projectsToRead(store, project, filing.reads);
    const task = fileTask(context, { ...filing, reads, isOwnWords: true });
    if (onto !== undefined) logTaskEvent(context, task, ontoEvent(onto));
    const vague = vaguenessOf(context, filing);
    const advice = vague && `This task may be too vague to check. ${vague}`;
    const isAcross = dependencies.some(({ projectId }) => projectId !== project.id);
    const after = isAcross ? ` after ${numberedFrom(store, project.id, dependencies)}` : "";
    const said = `Queued #${task.id}${onto === undefined ? "" : ` for ${onto}`}${after}: ${task.title}`;
    return { said, taskId: task.id, advice, warnings: branchWarnings(context, dependencies) };
  },
});
