// The commands that read a task's contract or a plan from a file.
import { parse } from "node:path";
import { Refusal } from "../core/refusal";
import { type CommandInput, operate } from "../engine/api/commands/table";
import { showTask, summaryOfTask } from "../engine/api/views/tasks";
import { withProject } from "./context";
import { readInput } from "./input";
import { applyCommand, mentionIdleEngine } from "./operator-commands";
import { print, printError, printJson } from "./output";

type ContractFlags = { bodyFile?: string; criterion?: string[]; allow?: string[] };
type Options = Omit<CommandInput<"add">, "title"> &
  ContractFlags & { item?: string[]; json?: boolean };

export const CONTRACT_HELP = `
A criterion is one of these. All but prose are checked without a model.
  exists: PATH            --criterion 'exists: docs/export.md'
  present: TEXT in GLOB   --criterion 'present: exportCsv in src/**/*.ts'
  absent: /RE/ in GLOB    --criterion 'absent: /TODO|FIXME/ in src/**'
  run: COMMAND            --criterion 'run: npm test -- export'
  prose                   --criterion 'Dates are ISO 8601'
"present" and "absent" each take plain text or a /pattern/. Prose goes to a judge, who must
cite the line that meets it.

A permission answers a ballot in advance, as in --allow dependency:zod. Its kind is package,
dependency, interface, facade or tests, and its name may be a pattern.`;

export async function add(
  title: string,
  { bodyFile, criterion, item, json, ...rest }: Options,
): Promise<void> {
  const body = bodyFile === undefined ? undefined : await readInput(bodyFile, "description");
  await withProject((context, projectId) => {
    const { said, taskId, advice } = operate(context, projectId, "add", {
      ...rest,
      title,
      body,
      criteria: criterion,
      items: item,
    });
    if (advice)
      printError(`${advice} It runs as it is, unless you run "millwright refine ${taskId}".`);
    if (json && taskId !== undefined) return printJson(summaryOfTask(context, taskId));
    print(said);
    mentionIdleEngine(context);
  }, "recordsPath");
}

export async function amend(id: number, flags: ContractFlags): Promise<void> {
  const { bodyFile, criterion: criteria, allow } = flags;
  const body = bodyFile === undefined ? undefined : await readInput(bodyFile, "description");
  await applyCommand("amend", { id, body, criteria, allow });
}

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
  }, "recordsPath");
}
