import { Command, InvalidArgumentError } from "commander";

export function integer(text: string): number {
  if (!/^[#-]?\d{1,15}$/.test(text)) throw new InvalidArgumentError("Expected a whole number.");
  return Number(text.replace("#", ""));
}

export function dollarAmount(text: string): number {
  if (!/^\$?\d+(\.\d+)?$/.test(text))
    throw new InvalidArgumentError("Expected dollars, such as 12.50.");
  return Number(text.replace("$", ""));
}

export function repeated<T>(parse: (text: string) => T): (text: string, earlier?: T[]) => T[] {
  return (text, earlier = []) => [...earlier, parse(text)];
}

export const JSON_FLAG = ["--json", "print one JSON value"] as const;
export const ID = ["<id>", "the task's number", integer] as const;

export function subcommand(parent: Command, name: string, description: string): Command {
  return parent.command(name).description(description);
}

/** A command that prints something, as text or with `--json`. */
export function addView(
  cli: Command,
  name: string,
  description: string,
  action: Parameters<Command["action"]>[0],
): Command {
  return subcommand(cli, name, description)
    .option(...JSON_FLAG)
    .action(action);
}
