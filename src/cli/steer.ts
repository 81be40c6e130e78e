import type { Line } from "../engine/state/context";
import { type CommandInput, type CommandName, operate } from "../engine/api/commands/table";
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

export function mentionIdleEngine(line: Line): void {
  if (!engineIsRunning(line.home))
    print('No engine is running. Open the project in VS Code, or run "millwright run".');
}

/** Applies an operator's command, and prints what came of it. */
export function steer<Name extends CommandName>(
  name: Name,
  input: CommandInput<Name>,
): Promise<void> {
  return withProject(
    (line, projectId) => {
      print(operate(line, projectId, name, input).said);
      if (FILES_TASKS.includes(name)) mentionIdleEngine(line);
    },
    name === "retry" ? "startsWork" : "writes",
  );
}
