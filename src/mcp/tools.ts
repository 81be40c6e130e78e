// What a model may do through MCP: the commands that declare a tool, and views that only read.
import * as z from "zod";
import { scorecardMarkdown } from "../core/scorecard/markdown";
import { isChore } from "../core/tasks/numbers";
import { isFinished, taskStates } from "../core/tasks/task";
import { clip } from "../core/text";
import { type Command, taskId } from "../engine/api/commands/command";
import { type CommandName, commands, operate } from "../engine/api/commands/table";
import { diffText } from "../engine/api/views/changes";
import { periodNamed, scorecardOf } from "../engine/api/views/scorecard";
import { listTasks, showTask, summaryOfTask, type TaskSummary } from "../engine/api/views/tasks";
import type { HomeContext } from "../engine/state/context";
import { engineIsRunning } from "../engine/state/engine-lock";
import { nameOfProject, taskAnywhere } from "../engine/state/other-projects";

/** `project` finds the one that the call names, or else that of the server's folder. */
type Call = { context: HomeContext; project(): Promise<number> };

export type Tool = {
  name: string;
  description: string;
  fields: z.ZodRawShape;
  onlyReads: boolean;
  /** Text is given as it is, and anything else as JSON. */
  run(call: Call, input: Record<string, unknown>): unknown;
};

/** A chat's context is small, and its client may refuse a long answer. */
const MAX_TASKS_LISTED = 50;
const MAX_DIFF_CHARACTERS = 60_000;

const NO_ENGINE =
  'Nothing runs the queue now. Tell the user to open the project in VS Code, or run "millwright start".';

const project = z
  .string()
  .max(1000)
  .optional()
  .describe("The project's name or folder. By default the one that this chat is in.");

function inBrief(context: HomeContext, task: TaskSummary): object {
  const { id, title, state, reason, next, after, stream, commit, proofVerdict, source } = task;
  const { projectId } = context.store.tasks.get(id);
  const name = nameOfProject(context.store.projects.get(projectId));
  return {
    id,
    project: name,
    title,
    state,
    reason,
    next,
    after,
    stream,
    commit,
    proofVerdict,
    source,
  };
}

function commandTool(name: CommandName): Tool[] {
  const { tool, input }: Command<z.ZodType> = commands[name];
  if (!tool || !(input instanceof z.ZodObject)) return [];
  const offered = Object.entries<string | undefined>(tool.fields).map(([field, help = ""]) => [
    field,
    input.shape[field].describe(help),
  ]);
  const run: Tool["run"] = async (call, given) => {
    const { context } = call;
    const values = Object.fromEntries(
      Object.entries(given).filter(([field]) => field !== "project"),
    );
    const result = operate(context, await call.project(), name, values as never);
    const { said, taskId: id, taskIds = [id ?? []].flat(), advice, warnings = [] } = result;
    return {
      said,
      id,
      tasks: taskIds.map((one) => inBrief(context, summaryOfTask(context, one))),
      warnings: [...warnings, advice ?? [], engineIsRunning(context.home) ? [] : NO_ENGINE].flat(),
    };
  };
  return [{ ...tool, fields: { ...Object.fromEntries(offered), project }, onlyReads: false, run }];
}

function view<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  fields: Shape,
  run: (call: Call, input: z.output<z.ZodObject<Shape>>) => unknown,
): Tool {
  return { name, description, fields, onlyReads: true, run };
}

const views = [
  view("list_projects", "The projects that are set up on this machine.", {}, ({ context }) =>
    context.store.projects.all().map((one) => ({ name: nameOfProject(one), folder: one.root })),
  ),
  view(
    "list_tasks",
    `A project's tasks, ${MAX_TASKS_LISTED} at most: the open ones first, and then the latest.`,
    { project, state: z.enum(taskStates).optional(), stream: z.string().optional() },
    async (call, { state, stream }) => {
      const found = listTasks(call.context, await call.project())
        .filter((task) => (state ?? task.state) === task.state)
        .filter((task) => (stream ?? task.stream) === task.stream)
        .toSorted(
          (a, b) =>
            +isFinished(a.state) - +isFinished(b.state) || +isChore(a) - +isChore(b) || b.id - a.id,
        );
      const tasks = found.slice(0, MAX_TASKS_LISTED).map((task) => inBrief(call.context, task));
      return { tasks, leftOut: found.length - tasks.length };
    },
  ),
  view(
    "show_task",
    "One task of any project: where it stands, what its gates said, its proof, and what was not verified.",
    { id: taskId, project },
    ({ context }, { id }) => showTask(context, taskAnywhere(context.store, id).projectId, id),
  ),
  view(
    "show_diff",
    "A task's change as a patch: what landed, or its work so far.",
    { id: taskId, project },
    async ({ context }, { id }) => {
      const { projectId } = taskAnywhere(context.store, id);
      const patch = (await diffText(context, projectId, id)).toString();
      const rest = `\n\nThe rest is left out. "millwright diff ${id}" prints all of it.`;
      return clip(patch, MAX_DIFF_CHARACTERS) + (patch.length > MAX_DIFF_CHARACTERS ? rest : "");
    },
  ),
  view(
    "scorecard",
    "What landed, what waits for the user, what was not verified, and what it cost.",
    {
      project,
      since: z.string().optional().describe('Such as 7d, 2026-03-01 or "all". By default 24h.'),
      stream: z.string().optional(),
    },
    async (call, { stream, since = stream ? "all" : "24h" }) => {
      const period = periodNamed(since, call.context.now());
      return scorecardMarkdown(scorecardOf(call.context, await call.project(), period, stream));
    },
  ),
];

export const tools = [...(Object.keys(commands) as CommandName[]).flatMap(commandTool), ...views];
