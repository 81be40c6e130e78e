import type { Command } from "commander";
import { plural } from "../core/text";
import { askMap, mapSlice, mapSummary } from "../engine/api/views/map";
import { answerLines, type Question } from "../engine/map/answers";
import { sliceLines } from "../engine/map/slice";
import { addView, JSON_FLAG, subcommand } from "./arguments";
import { withProject } from "./context";
import { print, printJson } from "./output";

type Options = { json?: boolean; rebuild?: boolean };

/** Commander gives `--json` to the outermost command that knows it, wherever it is typed. */
function show(command: Command, value: unknown, lines: string[]): void {
  if (command.optsWithGlobals<Options>().json) printJson(value);
  else print(lines.join("\n"));
}

function summary({ rebuild = false }: Options, command: Command): Promise<void> {
  return withProject(async (context, projectId) => {
    const view = await mapSummary(context, projectId, rebuild);
    const { files, trunk, commit, parsed } = view;
    const held = `${plural(files, "source file")} of ${trunk} at ${commit.slice(0, 7)}`;
    show(command, view, [`The map holds ${held}. Parsed just now: ${parsed}.`]);
  });
}

function ask(
  asks: Question["asks"],
): (subject: string, _: Options, command: Command) => Promise<void> {
  return (subject, _, command) =>
    withProject(async (context, projectId) => {
      const question = { asks, subject };
      const answer = await askMap(context, projectId, question);
      show(command, answer, answerLines(question, answer));
    });
}

function slice(words: string[], _: Options, command: Command): Promise<void> {
  return withProject(async (context, projectId) => {
    const files = await mapSlice(context, projectId, words.join(" "));
    const lines = files.length > 0 ? sliceLines(files) : ["No file has any of those words."];
    show(command, files, lines);
  });
}

export function addMapCommands(cli: Command): void {
  const map = subcommand(cli, "map", "bring the code map up to trunk, or ask it something")
    .option("--rebuild", "throw it away and build it again")
    .option(...JSON_FLAG)
    .action(summary);
  addView(map, "where <name>", "show where a name, or Owner.name, is defined", ask("where"));
  addView(map, "uses <name>", "show the lines that use a name", ask("uses"));
  addView(
    map,
    "outline <path>",
    "show a file's definitions, imports and importers",
    ask("outline"),
  );
  addView(map, "slice <text...>", "show the files that a task of these words is given", slice);
}
