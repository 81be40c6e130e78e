// Runs the engine's operator commands, and builds a CLI command from each that declares one.
import { Argument, type Command, Option } from "commander";
import type { CliArgument, CliUsage } from "../engine/api/commands/command";
import {
  type CommandInput,
  type CommandName,
  commands,
  operate,
} from "../engine/api/commands/table";
import { dollarAmount, integer, repeated } from "./arguments";
import { withProject } from "./context";
import { mentionIdleEngine } from "./engine-notice";
import { print } from "./output";

/** Applies an operator's command, and prints what came of it. */
export function applyCommand<Name extends CommandName>(
  name: Name,
  input: CommandInput<Name>,
): Promise<void> {
  const { needsEngine, recordsPath } = commands[name];
  return withProject(
    (context, projectId) => {
      print(operate(context, projectId, name, input).said);
      if (needsEngine) mentionIdleEngine(context);
    },
    recordsPath ? "recordsPath" : "writes",
  );
}

/** Declares a positional or a flag. Returns a function that reads its value after parsing. */
function addArgument(command: Command, spec: CliArgument): () => unknown {
  const { syntax, help, type, choices, isRequired = false } = spec;
  const argument = syntax.startsWith("-") ? new Option(syntax, help) : new Argument(syntax, help);
  const parse = type && { integer, dollars: dollarAmount }[type];
  if (parse && argument.variadic) argument.argParser(repeated(parse));
  else if (parse) argument.argParser(parse);
  if (choices) argument.choices(choices);
  if (argument instanceof Option) {
    command.addOption(argument.makeOptionMandatory(isRequired));
    return () => command.getOptionValue(argument.attributeName());
  }
  const at = command.addArgument(argument).registeredArguments.length - 1;
  return () =>
    argument.variadic && !type ? command.processedArgs[at].join(" ") : command.processedArgs[at];
}

function addCommand(program: Command, name: CommandName, usage: CliUsage): void {
  const { description, args = {}, fixedInput, listedBefore = "ballots" } = usage;
  const [own = "", group] = usage.name.split(" ").toReversed();
  const parent = group
    ? (program.commands.find((one) => one.name() === group) ?? program.command(group))
    : program;
  const command = parent.command(own).description(description);
  const readers = Object.entries(args).flatMap(([field, spec]) =>
    spec ? { field, read: addArgument(command, spec) } : [],
  );
  command.action(() => {
    const typed = Object.fromEntries(readers.map(({ field, read }) => [field, read()]));
    return applyCommand(name, { ...fixedInput, ...typed });
  });

  // Commander's help follows this array, and Commander can only append to it.
  const siblings = parent.commands as Command[];
  const at = siblings.findIndex((one) => one.name() === listedBefore);
  if (at >= 0) siblings.splice(at, 0, ...siblings.splice(-1));
}

/** Call it last, since these go into and between the commands that have code of their own. */
export function addOperatorCommands(program: Command): void {
  for (const name of Object.keys(commands) as CommandName[]) {
    const { cli } = commands[name];
    if (cli) addCommand(program, name, cli);
  }
}
