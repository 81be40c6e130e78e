// The commands that write a task's contract.
import { type CommandInput, operate } from "../engine/api/commands/table";
import { summaryOfTask } from "../engine/api/views/tasks";
import { withProject } from "./context";
import { readInput } from "./input";
import { print, printError, printJson } from "./output";
import { mentionIdleEngine, applyCommand } from "./operator-commands";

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
  }, "startsWork");
}

export async function amend(id: number, flags: ContractFlags): Promise<void> {
  const { bodyFile, criterion: criteria, allow } = flags;
  const body = bodyFile === undefined ? undefined : await readInput(bodyFile, "description");
  await applyCommand("amend", { id, body, criteria, allow });
}
