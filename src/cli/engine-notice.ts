// Tells the operator that nothing is running the queue.
import { lacksEngine } from "../engine/api/views/queue";
import type { HomeContext } from "../engine/state/context";
import { engineIsRunning } from "../engine/state/engine-lock";
import { print, printError } from "./output";

export const NO_ENGINE =
  'No engine is running. Open the project in VS Code, or run "millwright start".';

/** For a command that has just given an engine something to do. */
export function mentionIdleEngine(context: Pick<HomeContext, "home">): void {
  if (!engineIsRunning(context.home)) print(NO_ENGINE);
}

/** For the top of a view, whose tasks would otherwise seem to be moving. */
export function warnOfNoEngine(context: HomeContext, projectId?: number, json = false): void {
  if (lacksEngine(context, projectId)) (json ? printError : print)(NO_ENGINE);
}
