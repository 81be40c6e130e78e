// The part of the command line for suggested design rules and flows. It is public, like the rest.
import type { Command } from "commander";
import { openSuggestions } from "../engine/api/views/pictures";
import { JSON_FLAG, whole } from "./arguments";
import { withProject } from "./context";
import { print, printJson, printWrapped } from "./output";
import { steer } from "./steer";

const SUGGESTION = ["<suggestion>", "its number", whole] as const;

function list({ json }: { json?: boolean }): Promise<void> {
  return withProject((context, projectId) => {
    const open = openSuggestions(context.store, projectId);
    if (json) return printJson(open);
    if (open.length === 0) return print("No open suggestions.");
    for (const { id, kind, text, steps, task } of open) {
      printWrapped(
        `${id} `.padEnd(5),
        `${kind === "rule" ? "Design rule" : "Flow"} from #${task}: ${text}`,
      );
      if (steps.length > 0) printWrapped("     ", steps.join(", "));
    }
    print('\nAnswer with "millwright suggestions keep N", or "millwright suggestions drop N".');
  });
}

export function addSuggestionCommands(cli: Command): void {
  const suggestions = cli
    .command("suggestions")
    .description("list the design rules and browser flows that you can keep")
    .option(...JSON_FLAG)
    .action(list);
  suggestions
    .command("keep")
    .description("write one into the project's design rules or flows")
    .argument(...SUGGESTION)
    .option("--text <text>", "the rule in other words, or another name for the flow")
    .action((suggestion: number, { text }: { text?: string }) =>
      steer("keepSuggestion", { suggestion, text }),
    );
  suggestions
    .command("drop")
    .description("take one off the list")
    .argument(...SUGGESTION)
    .action((suggestion: number) => steer("dropSuggestion", { suggestion }));
}
