// Plans, as Markdown going out and coming in.
import { parse } from "node:path";
import { Refusal } from "../core/refusal";
import { operate } from "../engine/api/commands/table";
import { showTask, summaryOfTask } from "../engine/api/views/tasks";
import { withProject } from "./context";
import { readInput } from "./input";
import { print, printJson } from "./output";
import { mentionIdleEngine, applyCommand } from "./operator-commands";

export async function plan(id: number, { file }: { file?: string }): Promise<void> {
  if (file !== undefined)
    return applyCommand("editPlan", { id, plan: await readInput(file, "plan") });
  return withProject((context, projectId) => {
    const text = showTask(context, projectId, id).proceedings.plan;
    if (text !== null) return print(text.trimEnd());
    throw new Refusal(`#${id} has no plan.`, `See where it stands with "millwright show ${id}".`);
  });
}

export async function importPlan(
  file: string,
  { stream, json }: { stream?: string; json?: boolean },
): Promise<void> {
  const input = { plan: await readInput(file, "plan"), name: parse(file).name, stream };
  await withProject((context, projectId) => {
    const { said, taskIds = [] } = operate(context, projectId, "importPlan", input);
    if (json) return printJson(taskIds.map((id) => summaryOfTask(context, id)));
    print(said);
    mentionIdleEngine(context);
  }, "startsWork");
}
