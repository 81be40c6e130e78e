import { type CommandInput, type CommandName, operate } from "../engine/api/commands/table";
import type { HomeContext } from "../engine/state/context";
import { engineIsRunning } from "../engine/state/engine-lock";
import { withProject } from "./context";
import { print } from "./output";

/** Their receipts promise work, which only an engine does. */
const FILES_TASKS: CommandName[] = [
  "veto",
  "queueDebt",
  "openIdea",
  "queueIdea",
  "refine",
  "convene",
  "dropNote",
  "runJob",
  "fileIssues",
];

export function mentionIdleEngine(context: Pick<HomeContext, "home">): void {
  if (!engineIsRunning(context.home))
    print('No engine is running. Open the project in VS Code, or run "millwright run".');
}

/** Applies an operator's command, and prints what came of it. */
export function steer<Name extends CommandName>(
  name: Name,
  input: CommandInput<Name>,
): Promise<void> {
  return withProject(
    (context, projectId) => {
      print(operate(context, projectId, name, input).said);
      if (FILES_TASKS.includes(name)) mentionIdleEngine(context);
    },
    name === "retry" ? "startsWork" : "writes",
  );
}
