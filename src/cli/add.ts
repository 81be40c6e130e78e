// The commands that read a task's contract or a plan from a file.
import { Refusal } from "../core/refusal";
import { printable, shellWord } from "../core/text";
import { type CommandInput, operate } from "../engine/api/commands/table";
import { branchOffers, type Offer, permissionOffers } from "../engine/api/views/offers";
import { showTask, summaryOfTask } from "../engine/api/views/tasks";
import { withProject } from "./context";
import { mentionIdleEngine } from "./engine-notice";
import { confirm, readInput } from "./input";
import { applyCommand } from "./operator-commands";
import { print, printError, printJson } from "./output";

type ContractFlags = {
  body?: string;
  bodyFile?: string;
  criterion?: string[];
  allow?: string[];
  onto?: string;
};
type Options = Omit<CommandInput<"add">, "title"> &
  ContractFlags & { item?: string[]; read?: string[]; json?: boolean };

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

/** Adds to `input` each offer that the operator accepts. Without a terminal it asks nothing. */
async function accept(offers: Offer[], input: Offer["change"]): Promise<void> {
  for (const { because, action, change } of offers) {
    if (!(await confirm(printable(`${because} ${action}?`)))) continue;
    input.onto = change.onto ?? input.onto;
    input.allow = [...(input.allow ?? []), ...(change.allow ?? [])];
  }
}

/** Where nobody could be asked, it prints the command that accepts each. */
function printUnasked(id: number, offers: Offer[]): void {
  for (const { because, action, change } of process.stdin.isTTY ? [] : offers) {
    const flags = Object.entries(change).flatMap(([flag, values]) =>
      [values].flat().map((value) => `--${flag} ${shellWord(value)}`),
    );
    printError(`${because} ${action} with: millwright amend ${id} ${flags.join(" ")}`);
  }
}

export async function add(
  title: string,
  { bodyFile, criterion, item, read, json, ...rest }: Options,
): Promise<void> {
  const body = bodyFile === undefined ? rest.body : await readInput(bodyFile, "description");
  const draft = { ...rest, title, body, criteria: criterion, items: item, reads: read };
  await withProject(async (context, projectId) => {
    const branches = branchOffers(context, projectId, draft);
    await accept(branches, draft);
    // What is new depends on the branch, so that is settled first.
    const permissions = await permissionOffers(context, projectId, draft);
    await accept(permissions, draft);
    const { said, taskId, advice, warnings = [] } = operate(context, projectId, "add", draft);
    if (taskId !== undefined) printUnasked(taskId, [...branches, ...permissions]);
    for (const warning of warnings) printError(warning);
    if (advice)
      printError(
        `${advice} It runs as it is, unless you talk it over first: "millwright refine ${taskId}".`,
      );
    if (json && taskId !== undefined) return printJson(summaryOfTask(context, taskId));
    print(said);
    mentionIdleEngine(context);
  }, "recordsPath");
}

export async function amend(
  id: number,
  { bodyFile, criterion: criteria, ...rest }: ContractFlags & { title?: string },
): Promise<void> {
  const body = bodyFile === undefined ? rest.body : await readInput(bodyFile, "description");
  const input = { ...rest, id, body, criteria };
  await withProject(async (context, projectId) => {
    const { workflow, branch, allow } = showTask(context, projectId, id);
    const offers = await permissionOffers(context, projectId, {
      ...input,
      title: input.title ?? "",
      workflow,
      onto: input.onto ?? branch ?? undefined,
      allow: [...allow, ...(input.allow ?? [])],
    });
    await accept(offers, input);
    print(operate(context, projectId, "amend", input).said);
    printUnasked(id, offers);
  }, "writes");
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
