// The table of operator commands, which every front end calls. `--help` lists them in this order.
import * as z from "zod";
import type { Task } from "../../../core/tasks/task";
import type { HomeContext } from "../../state/context";
import { withoutKnownSecrets } from "../../state/secrets";
import { add } from "./add";
import { amend, rename } from "./amend";
import { addIdea, dropDebt, dropIdea, openIdea, queueDebt, queueIdea, refine } from "./backlog";
import { convene } from "./board";
import { choose } from "./choose";
import { type Command, type CommandResult, parsedInput } from "./command";
import { applyRoutes, stopEvaluation, undoRoutes } from "./evaluation";
import { followUp } from "./follow-up";
import { fileIssues, watchLabel } from "./forge";
import { dropNote, fileInbox, forgetNote, saveNote } from "./memory";
import { addPlan, editPlan, importPlan } from "./plans";
import { pause, reorder, resume, runJob } from "./queue";
import { markRead } from "./scorecard";
import { submit } from "./submit";
import { dropSuggestion, keepSuggestion } from "./suggestions";
import { handBack, takeOver } from "./take-over";
import { budget, cancel, depend, fixTrunk, prioritise, resize, retry, say } from "./tasks";
import { undo } from "./veto";
import { veto, vote } from "./votes";

const taskCommands = {
  say,
  cancel,
  retry,
  prioritise,
  resize,
  budget,
  depend,
  fixTrunk,
  amend,
  rename,
  undo,
  followUp,
  choose,
  editPlan,
  takeOver,
  handBack,
};

export const commands = {
  ...taskCommands,
  add,
  submit,
  addPlan,
  reorder,
  vote,
  veto,
  queueDebt,
  dropDebt,
  keepSuggestion,
  dropSuggestion,
  addIdea,
  openIdea,
  queueIdea,
  dropIdea,
  refine,
  convene,
  importPlan,
  watchLabel,
  fileIssues,
  dropNote,
  saveNote,
  fileInbox,
  forgetNote,
  runJob,
  markRead,
  applyRoutes,
  undoRoutes,
  stopEvaluation,
  pause,
  resume,
};

export type CommandName = keyof typeof commands;
export type CommandInput<Name extends CommandName> = z.input<(typeof commands)[Name]["input"]>;
export type TaskAction = keyof typeof taskCommands;

/** The task commands that need no input but the task's number. */
export type SimpleTaskAction = {
  [Name in TaskAction]: { id: number } extends CommandInput<Name> ? Name : never;
}[TaskAction];

export function actionsFor(task: Task): TaskAction[] {
  const names = Object.keys(taskCommands) as TaskAction[];
  return names.filter((name) => taskCommands[name].isAvailable(task));
}

const REPLACED = "The value of a secret was taken out of your words. Say where it is kept instead.";

/** Validates the input and applies the command as one transaction. Throws a refusal. */
export function operate<Name extends CommandName>(
  context: HomeContext,
  projectId: number,
  name: Name,
  input: CommandInput<Name>,
): CommandResult {
  const chosen: Command<z.ZodType> = commands[name];
  const scope = { ...context, project: context.store.projects.get(projectId) };
  const clean = chosen.refusesSecrets ? input : withoutKnownSecrets(scope, input);
  const values = parsedInput(chosen.input, clean);
  const result = context.store.transaction(() =>
    chosen.run(context, context.store.projects.get(projectId), values),
  );
  return clean === input ? result : { ...result, said: `${result.said} ${REPLACED}` };
}
