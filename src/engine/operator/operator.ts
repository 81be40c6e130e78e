// The one table of operator commands. Every door calls it.
import * as z from "zod";
import * as moves from "../../core/moves";
import { Refusal } from "../../core/refusal";
import type { Task } from "../../core/task";
import { liftHolds } from "../capacity/channels";
import type { Line } from "../line";
import { logEvent, moveTask } from "../transitions";
import { add } from "./add";
import { type Command, command, type Receipt } from "./command";
import { budget, cancel, depend, fixTrunk, prioritise, resize, retry, say } from "./steering";

const nothing = z.object({});

function pausing(paused: boolean, said: string): Command<typeof nothing> {
  return command({
    input: nothing,
    run(line, project) {
      line.store.projects.update(project.id, { paused });
      if (!paused) liftHolds(line);
      if (project.paused !== paused) logEvent(line, { projectId: project.id, taskId: null }, said);
      return { said };
    },
  });
}

const vote = command({
  input: z.object({
    ballot: z.int("expected a ballot's number"),
    option: z.string().toLowerCase(),
  }),
  run(line, project, input) {
    const ballot = line.store.ballots.open(project.id).find(({ id }) => id === input.ballot);
    if (!ballot) {
      const because = `Ballot ${input.ballot} is not open. It was answered, or its task has moved on.`;
      throw new Refusal(because, 'See the open ones with "millwright ballots".');
    }
    const options = ballot.options.map(({ id }) => id);
    if (!options.includes(input.option)) {
      throw new Refusal(
        `Ballot ${ballot.id} has no option "${input.option}".`,
        `Choose ${options.join(" or ")}.`,
        "input",
      );
    }
    line.store.ballots.answer(ballot.id, input.option);
    const task = line.store.tasks.get(ballot.task);
    if (input.option === "reject") return cancel.run(line, project, { id: task.id });
    moveTask(
      line,
      task,
      (now) => moves.wake(moves.withProgress(now, { approved: true })),
      "You approved it.",
    );
    return { said: `Approved #${task.id}. It joins the merge queue.`, taskId: task.id };
  },
});

const taskCommands = { cancel, retry, say, fixTrunk, prioritise, depend, resize, budget };

const commands = {
  ...taskCommands,
  add,
  vote,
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

/** Validates the input and applies the command as one transaction. Throws a refusal. */
export function operate<Name extends CommandName>(
  line: Line,
  projectId: number,
  name: Name,
  input: CommandInput<Name>,
): Receipt {
  const chosen: Command<z.ZodType> = commands[name];
  const parsed = chosen.input.safeParse(input);
  if (!parsed.success) {
    const faults = parsed.error.issues.map(({ path, message }) =>
      message.startsWith("is ")
        ? `The ${String(path[0])} ${message}.`
        : `${String(path[0])}: ${message}`,
    );
    throw new Refusal(faults.join("\n"), "Correct it and try again. Nothing was changed.", "input");
  }
  return line.store.transaction(() =>
    chosen.run(line, line.store.projects.get(projectId), parsed.data),
  );
}
