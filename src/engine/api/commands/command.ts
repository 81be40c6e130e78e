// What an operator command consists of, and how it appears on the command line. To add one, define
// it in this folder and list it in table.ts.
import * as z from "zod";
import { Refusal } from "../../../core/refusal";
import { stateWords } from "../../../core/tasks/state-words";
import type { Task } from "../../../core/tasks/task";
import { oneLine, printable } from "../../../core/text";
import type { Project } from "../../../store/projects";
import type { Omission } from "../../filing/imports";
import type { HomeContext } from "../../state/context";
import { taskIn } from "../../state/project-context";

export type CliArgument = {
  /** A positional such as "<id>", "[option]" or "<text...>", or a flag such as "--reason <text>". */
  syntax: string;
  help?: string;
  /** Text by default. A repeated positional gives a list of numbers, or its words as one text. */
  type?: "integer" | "dollars";
  choices?: readonly string[];
  /** For a flag. A positional's brackets say whether it is required. */
  isRequired?: boolean;
};

export type CliUsage<Field extends PropertyKey = string> = {
  /** Such as "cancel", or "debts drop" for a subcommand. It is public, so it never changes. */
  name: string;
  description: string;
  /** By the input field that each fills, in the order in which they are typed. */
  args?: { [Name in Field]?: CliArgument };
  /** Input that the name itself implies. */
  fixedInput?: { [Name in Field]?: unknown };
  /** Its place in `--help`. By default it is listed with the task commands, or last in its group. */
  listedBefore?: string;
};

export const TASK_NUMBER: CliArgument = {
  syntax: "<id>",
  help: "the task's number",
  type: "integer",
};

export function numberOf(noun: string): CliArgument {
  return { syntax: `<${noun}>`, help: "its number", type: "integer" };
}

/** `said` tells the operator what happened, and `advice` what they may want to do about it. */
export type CommandResult = {
  said: string;
  taskId?: number;
  taskIds?: number[];
  advice?: string;
  /** What they may not expect of the work that they have queued. */
  warnings?: string[];
  /** What an import did not file. */
  leftOut?: Omission[];
};

/** A model gets only the fields that are listed, each with its help. None may grant, approve or raise a budget. */
type McpTool<Field extends PropertyKey = string> = {
  name: string;
  description: string;
  fields: { [Name in Field]?: string };
};

type Declaration<Input extends z.ZodType> = {
  input: Input;
  /** Gives it a CLI command. Leave it out if it has none, or one with its own code in `src/cli`. */
  cli?: CliUsage<keyof z.input<Input>>;
  /** Lets a model call it, through `millwright mcp`. */
  tool?: McpTool<keyof z.input<Input>>;
  /** It queues work, so the CLI warns if no engine is running. */
  needsEngine?: boolean;
  /** The CLI records its shell's PATH as the one that the project's sessions run with. */
  recordsPath?: boolean;
  /** A known secret in the input is normally replaced. This command gets it, and must refuse it. */
  refusesSecrets?: boolean;
};

export type Command<Input extends z.ZodType> = Declaration<Input> & {
  /** Runs inside one transaction. A refusal rolls it back. */
  run(context: HomeContext, project: Project, input: z.output<Input>): CommandResult;
};

export type TaskCommand<Input extends z.ZodType> = Command<Input> & {
  isAvailable(task: Task): boolean;
};

export const taskId = z.int("expected a task's number").positive("expected a task's number");

/** Schema for a title or a name. Line breaks are collapsed. */
export const shortText = (max: number): z.ZodType<string, string> =>
  z
    .string()
    .max(max, `is over the limit of ${max} characters`)
    .transform(oneLine)
    .refine((text) => text !== "", "is empty");

/** Schema for a message or a reason. Line breaks are kept. */
export const freeText = z
  .string()
  .max(20_000, "is over the limit of 20,000 characters")
  .transform(printable)
  .pipe(z.string().trim().min(1, "is empty"));

/** Throws a refusal that lists every validation error. */
export function parsedInput<T>(schema: z.ZodType<T>, input: unknown): T {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) =>
    message.startsWith("is ")
      ? `The ${String(path[0])} ${message}.`
      : `${String(path[0])}: ${message}`,
  );
  throw new Refusal(faults.join("\n"), "Correct it and try again. Nothing was changed.", "input");
}

export function refuseWhileLanding({ intent }: Project, task: Task): void {
  if (!intent?.tasks.includes(task.id)) return;
  throw new Refusal(
    `#${task.id} is being put on trunk at this moment.`,
    'Look again in a second. It finishes while the project is open in the editor, or "millwright run" is running.',
  );
}

export function command<Input extends z.ZodType>(definition: Command<Input>): Command<Input> {
  return definition;
}

export type Availability = {
  isAvailable: (task: Task) => boolean;
  /** The task is already as the command would leave it, so asking again is no error. */
  isSettled?: (task: Task) => boolean;
  /** Completes "so it cannot …", and gives the next step. */
  otherwise: { cannot: string; next: string };
};

type TaskRun<Values> = { run: (context: HomeContext, task: Task, input: Values) => string };

/** A command on one task. Its CLI command takes the task's number before any other argument. */
export function taskCommand<Input extends z.ZodType<{ id: number }>>(
  definition: Declaration<Input> & Availability & TaskRun<z.output<Input>>,
): TaskCommand<Input> {
  const { cli, isAvailable, isSettled, otherwise } = definition;
  return {
    ...definition,
    cli: cli && { ...cli, args: Object.assign({ id: TASK_NUMBER }, cli.args) },
    run(context, project, values) {
      const task = taskIn(context.store, project, values.id);
      const standing = `#${task.id} ${stateWords(task)}`;
      if (isSettled?.(task)) return { said: `${standing}.`, taskId: task.id };
      if (!isAvailable(task))
        throw new Refusal(`${standing}, so it cannot ${otherwise.cannot}.`, otherwise.next);
      refuseWhileLanding(project, task);
      return { said: definition.run(context, task, values), taskId: task.id };
    },
  };
}
