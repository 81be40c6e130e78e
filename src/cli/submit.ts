import { type CommandInput, operate } from "../engine/api/commands/table";
import { summaryOfTask } from "../engine/api/views/tasks";
import { withProject } from "./context";
import { mentionIdleEngine } from "./engine-notice";
import { print, printJson } from "./output";

type Options = Omit<CommandInput<"submit">, "branch"> & { criterion?: string[]; json?: boolean };

export function submit(branch: string, { criterion, json, ...rest }: Options): Promise<void> {
  const input = { ...rest, branch, criteria: criterion };
  return withProject((context, projectId) => {
    const { said, taskId = 0 } = operate(context, projectId, "submit", input);
    if (json) return printJson(summaryOfTask(context, taskId));
    print(said);
    print(`See what the gates say with: millwright show ${taskId}`);
    mentionIdleEngine(context);
  }, "recordsPath");
}
