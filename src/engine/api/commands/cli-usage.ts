// How an operator command appears on the command line. `cli/operator-commands.ts` reads this.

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
