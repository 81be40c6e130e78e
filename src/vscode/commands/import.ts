// Imports a list from a file, once the operator has ticked its tasks.
import { parse } from "node:path";
import * as vscode from "vscode";
import { importFacts } from "../../core/plans/facts";
import { MAX_PLAN_TASKS } from "../../core/plans/plan";
import { isJson } from "../../core/plans/records";
import { Refusal } from "../../core/refusal";
import { plural } from "../../core/text";
import { type ImportPreview, previewImport } from "../../engine/api/views/imports";
import type { Omission } from "../../engine/filing/imports";
import { UnreadList } from "../../engine/filing/plans";
import { applyCommand, askToChoose } from "../state/apply-command";
import type { Project } from "../state/project";
import { pickOne } from "../state/prompts";
import { inert } from "../state/text";
import type { WindowContext } from "../state/workspace";
import { pickProject } from "./pickers";

const MAX_FILES = 500;
const MAX_DONE_SHOWN = 20;

type Item = vscode.QuickPickItem & { number?: number };

async function pickFile(): Promise<vscode.Uri | undefined> {
  const open = vscode.window.activeTextEditor?.document;
  if (
    open?.languageId === "markdown" ||
    /\/(tasks\.json|issues\.jsonl)$/.test(open?.uri.path ?? "")
  )
    return open?.uri;
  // Apart, so that many pages of Markdown cannot crowd out a tracker's one file.
  const found = await Promise.all(
    ["**/*.md", "**/tasks/tasks.json", "**/.beads/issues.jsonl"].map((glob) =>
      vscode.workspace.findFiles(glob, "**/node_modules/**", MAX_FILES),
    ),
  );
  const items = found
    .flat()
    .map((uri) => ({ label: inert(vscode.workspace.asRelativePath(uri)), uri }))
    .toSorted((a, b) => a.label.localeCompare(b.label));
  if (items.length === 0)
    throw new Refusal("The workspace has no list to import.", "Open a checklist or a plan first.");
  const placeHolder = "Choose the checklist or plan to import";
  return (await pickOne(items, { placeHolder }))?.uri;
}

function itemsOf({ tasks, leftOut }: ImportPreview): Item[] {
  const group = (label: string, omitted: Omission[]): Item[] => {
    const rows = omitted.map(({ kind, number, text, because }) => ({
      label: inert(number === null ? text : `${number}. ${text}`),
      description: inert(because),
      number: kind === "held" && number !== null ? number : undefined,
    }));
    return rows.length === 0 ? [] : [{ label, kind: vscode.QuickPickItemKind.Separator }, ...rows];
  };
  const ofKind = (...kinds: Omission["kind"][]): Omission[] =>
    leftOut.filter(({ kind }) => kinds.includes(kind));
  const done = ofKind("done");
  return [
    ...tasks.map((task, at) => ({
      label: inert(`${task.number}. ${task.title}`),
      detail: inert(importFacts(task).join("; ")) || undefined,
      number: task.number,
      picked: at < MAX_PLAN_TASKS,
    })),
    ...group("Left out unless you tick it", ofKind("held")),
    ...group("Left out", ofKind("other", "filed")),
    ...group(`${done.length} done`, done.slice(0, MAX_DONE_SHOWN)),
  ];
}

/** The numbers of the ticked tasks. A row that is no open task cannot keep a tick. */
function pickTasks(preview: ImportPreview, file: string): Promise<number[]> {
  const picker = vscode.window.createQuickPick<Item>();
  const count = Math.min(preview.tasks.length, MAX_PLAN_TASKS);
  picker.title = `Import ${plural(count, "task")} from ${inert(file)}, read as ${preview.format}`;
  picker.placeholder = `Tick the tasks to file, ${MAX_PLAN_TASKS} at most, then press Enter`;
  picker.canSelectMany = true;
  picker.ignoreFocusOut = true;
  picker.items = itemsOf(preview);
  picker.selectedItems = picker.items.filter(({ picked }) => picked);
  picker.onDidChangeSelection((items) => {
    const tasks = items.filter(({ number }) => number !== undefined);
    if (tasks.length < items.length) picker.selectedItems = tasks;
  });
  return new Promise((resolve) => {
    picker.onDidAccept(() => {
      if (picker.selectedItems.length > MAX_PLAN_TASKS) {
        picker.title = `An import files ${MAX_PLAN_TASKS} tasks at most. Untick the others`;
        return;
      }
      resolve(picker.selectedItems.flatMap(({ number }) => number ?? []));
      picker.hide();
    });
    picker.onDidHide(() => {
      resolve([]);
      picker.dispose();
    });
    picker.show();
  });
}

async function offerPlanner(
  services: WindowContext,
  project: Project,
  { file, body, because }: { file: string; body: string; because: string },
): Promise<void> {
  const detail = `${because}\n\nA planner can make a plan of it, which you then approve.`;
  if (!(await askToChoose(`${inert(file)} cannot be imported as it is.`, detail, "Plan It")))
    return;
  const title = `Plan the work in ${file}`;
  applyCommand(services, project, "add", { title, body, workflow: "specification" });
}

/** `argument` is a file if this is run from the Explorer's menu. */
export async function importPlan(services: WindowContext, argument: unknown): Promise<void> {
  const uri = argument instanceof vscode.Uri ? argument : await pickFile();
  if (!uri) return;
  const folder = vscode.workspace.getWorkspaceFolder(uri);
  const project = (folder && services.workspace.projectIn(folder)) ?? (await pickProject(services));
  if (!project) return;
  const plan = (await vscode.workspace.openTextDocument(uri)).getText();
  const { name, base: file, dir } = parse(uri.path);
  const input = { plan, name, folder: dir };
  let preview: ImportPreview;
  try {
    preview = previewImport(project.context, project.id, input);
  } catch (error) {
    if (!(error instanceof UnreadList) || isJson(plan)) throw error;
    return offerPlanner(services, project, { file, body: plan, because: error.because });
  }
  const numbers = await pickTasks(preview, file);
  if (numbers.length === 0) return;
  const only = numbers.join(",");
  const { warnings = [] } = applyCommand(services, project, "importPlan", { ...input, only });
  if (warnings.length > 0) void vscode.window.showWarningMessage(inert(warnings.join(" ")));
  await vscode.commands.executeCommand("millwright.queue.focus");
}
