// The command line's commands and flags, read from the program.
import type { Command, Option } from "commander";

/** Every command below `parent`, under its whole name, such as "debts queue". */
export function commandsBelow(parent: Command, prefix = ""): [string, Command][] {
  return parent.commands.flatMap((one): [string, Command][] => {
    const name = `${prefix}${one.name()}`;
    return [[name, one], ...commandsBelow(one, `${name} `)];
  });
}

export function usageOf(name: string, command: Command): string {
  const words = command.registeredArguments.map((argument) => {
    const word = `${argument.name()}${argument.variadic ? "..." : ""}`;
    return argument.required ? `<${word}>` : `[${word}]`;
  });
  return [name, ...words].join(" ");
}

export function meaningOf(option: Option): string {
  const fallback: unknown = option.defaultValue;
  const notes = [
    option.mandatory && "required",
    option.argChoices?.join(", "),
    ["string", "number"].includes(typeof fallback) && `${String(fallback)} by default`,
  ].filter(Boolean);
  return notes.length > 0 ? `${option.description} (${notes.join("; ")})` : option.description;
}
