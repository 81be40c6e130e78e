// The one table of operator commands. Every front end calls it.
import * as z from "zod";
import type { Task } from "../../../core/tasks/task";
import { liftHolds } from "../../capacity/channels";
import type { HomeContext } from "../../state/context";
import { withoutKnownSecrets } from "../../state/secrets";
import { logEvent } from "../../state/transitions";
import { add, amend, rename } from "./add";
import { convene } from "./board";
import { type Command, command, parsedInput, type Receipt } from "./command";
import { dropDebt, queueDebt } from "./debts";
import { addIdea, dropIdea, openIdea, queueIdea, refine } from "./ideas";
import { fileIssues, watchLabel } from "./issues";
import { runJob } from "./jobs";
import { dropNote, fileInbox, forgetNote, saveNote } from "./memory";
import { choose, editPlan, importPlan } from "./plans";
import { reorder } from "./reorder";
import { markRead } from "./scorecard";
import { dropSuggestion, keepSuggestion } from "./suggestions";
import { handBack, takeOver } from "./take-over";
import { budget, cancel, depend, fixTrunk, prioritise, resize, retry, say } from "./tasks";
import { undo } from "./undo";
import { veto, vote } from "./votes";

const nothing = z.object({});

function pausing(paused: boolean, said: string): Command<typeof nothing> {
  return command({
    input: nothing,
    run(context, project) {
      context.store.projects.update(project.id, { paused });
      if (!paused) liftHolds(context);
      if (project.paused !== paused)
        logEvent(context, { projectId: project.id, taskId: null }, said);
      return { said };
    },
  });
}

const taskCommands = {
  cancel,
  retry,
  say,
  fixTrunk,
  prioritise,
  depend,
  resize,
  budget,
  amend,
  rename,
  undo,
  choose,
  editPlan,
  takeOver,
  handBack,
};

const commands = {
  ...taskCommands,
  add,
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
  pause: pausing(true, "Paused. Running sessions finish; nothing new starts or lands."),
  resume: pausing(false, "Resumed."),
};

export type CommandName = keyof typeof commands;
export type CommandInput<Name extends CommandName> = z.input<(typeof commands)[Name]["input"]>;
export type TaskAction = keyof typeof taskCommands;

export function actionsFor(task: Task): TaskAction[] {
  const names = Object.keys(taskCommands) as TaskAction[];
  return names.filter((name) => taskCommands[name].isAvailable(task));
}

/** A note that holds a secret is refused. In any other command's words the value is replaced. */
const WRITES_A_NOTE: CommandName[] = ["dropNote", "saveNote"];
const REPLACED = "The value of a secret was taken out of your words. Say where it is kept instead.";

/** Validates the input and applies the command as one transaction. Throws a refusal. */
export function operate<Name extends CommandName>(
  context: HomeContext,
  projectId: number,
  name: Name,
  input: CommandInput<Name>,
): Receipt {
  const chosen: Command<z.ZodType> = commands[name];
  const scope = { ...context, project: context.store.projects.get(projectId) };
  const clean = WRITES_A_NOTE.includes(name) ? input : withoutKnownSecrets(scope, input);
  const values = parsedInput(chosen.input, clean);
  const receipt = context.store.transaction(() =>
    chosen.run(context, context.store.projects.get(projectId), values),
  );
  return clean === input ? receipt : { ...receipt, said: `${receipt.said} ${REPLACED}` };
}
