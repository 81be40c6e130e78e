// Files a list that is kept in a file, or shows what would be filed.
import { parse, resolve } from "node:path";
import { importFacts } from "../core/plans/facts";
import { plural } from "../core/text";
import { LIST_LIMIT } from "../engine/api/commands/plans";
import { operate } from "../engine/api/commands/table";
import { type ImportPreview, previewImport } from "../engine/api/views/imports";
import { summaryOfTask } from "../engine/api/views/tasks";
import type { Omission } from "../engine/filing/imports";
import { withProject } from "./context";
import { mentionIdleEngine } from "./engine-notice";
import { readInput } from "./input";
import { print, printError, printJson } from "./output";

const MAX_DONE_SHOWN = 5;

type Flags = { stream?: string; onto?: string; only?: string; dryRun?: boolean; json?: boolean };

/** By their reasons. Every open item is named, and a long run of finished ones is counted. */
function leftOutLines(leftOut: Omission[]): string[] {
  const groups = new Map<string, Omission[]>();
  for (const one of leftOut) {
    const because = one.kind === "filed" ? "It was filed before." : one.because;
    const group = groups.get(because) ?? [];
    groups.set(because, group);
    group.push(one);
  }
  const lines = [...groups].flatMap(([because, all]) => {
    const shown = all[0]?.kind === "done" ? all.slice(0, MAX_DONE_SHOWN) : all;
    const rows = shown.map(({ number, line, text }) =>
      number === null ? `Line ${line}: ${text}` : `${number}. ${text}`,
    );
    if (shown.length < all.length) rows.push(`and ${all.length - shown.length} more`);
    return [`  ${because}`, ...rows.map((row) => `    ${row}`)];
  });
  if (leftOut.some(({ kind }) => kind === "held"))
    lines.push("To file one that is open, give its number to --only.");
  return lines.length === 0 ? [] : ["Left out:", ...lines];
}

function printPreview({ format, tasks, leftOut }: ImportPreview): void {
  print(`Read as ${format}. An import would file ${plural(tasks.length, "task")}.`);
  for (const task of tasks) {
    const facts = importFacts(task).join("; ");
    print(`  ${task.number}. ${task.title}${facts && ` (${facts})`}`);
  }
  for (const line of leftOutLines(leftOut)) print(line);
}

export async function importPlan(file: string, { json, dryRun, ...rest }: Flags): Promise<void> {
  const plan = await readInput(file, "plan", LIST_LIMIT);
  const folder = file === "-" ? undefined : parse(resolve(file)).dir;
  const input = { plan, name: parse(file).name, folder, ...rest };
  if (dryRun)
    return withProject((context, projectId) => {
      const preview = previewImport(context, projectId, input);
      if (json) return printJson(preview);
      printPreview(preview);
      for (const warning of preview.warnings) printError(warning);
    });
  return withProject((context, projectId) => {
    const result = operate(context, projectId, "importPlan", input);
    const { said, taskIds = [], warnings = [], leftOut = [] } = result;
    const omitted = leftOutLines(leftOut.filter(({ kind }) => kind !== "filed"));
    for (const line of json ? [...warnings, ...omitted] : warnings) printError(line);
    if (json) return printJson(taskIds.map((id) => summaryOfTask(context, id)));
    for (const line of [said, ...omitted]) print(line);
    mentionIdleEngine(context);
  }, "recordsPath");
}
