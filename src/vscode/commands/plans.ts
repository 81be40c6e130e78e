import { parse } from "node:path";
import * as vscode from "vscode";
import { parsePlan } from "../../core/plans/parser";
import { Refusal } from "../../core/refusal";
import { clip, plural } from "../../core/text";
import { applyCommand } from "../state/apply-command";
import { inert } from "../state/text";
import type { WindowContext } from "../state/workspace";
import { pickProject } from "./pickers";
import type { Uses } from "./services";

const MAX_FILES = 500;
const MAX_LISTED = 12;

export async function submitPlan(services: Uses<"discussions" | "plans">): Promise<void> {
  const edited = await services.plans.submit(services.workspace.projects, ({ project, id }, plan) =>
    applyCommand(services, project, "editPlan", { id, plan }),
  );
  services.discussions.show(edited.project, edited.id);
}

async function pickMarkdown(): Promise<vscode.Uri | undefined> {
  const open = vscode.window.activeTextEditor?.document;
  if (open?.languageId === "markdown") return open.uri;
  const files = await vscode.workspace.findFiles("**/*.md", "**/node_modules/**", MAX_FILES);
  if (files.length === 0)
    throw new Refusal("The workspace has no Markdown file.", "Open a checklist or a plan first.");
  const items = files
    .map((uri) => ({ label: inert(vscode.workspace.asRelativePath(uri)), uri }))
    .toSorted((a, b) => a.label.localeCompare(b.label));
  const placeHolder = "Choose the checklist or plan to import";
  return (await vscode.window.showQuickPick(items, { placeHolder, ignoreFocusOut: true }))?.uri;
}

/** Almost any Markdown reads as a plan, so the operator first sees what was found in it. */
async function isWanted(markdown: string, file: string): Promise<boolean> {
  const { plan, faults } = parsePlan(markdown);
  // Skip the preview. The engine refuses the plan and names the invalid lines.
  if (faults.length > 0) return true;
  const tasks = plan.tasks.filter(({ isTicked }) => !isTicked);
  const rows = tasks
    .slice(0, MAX_LISTED)
    .map(({ number, title }) => `${number}. ${clip(title, 80)}`);
  if (tasks.length > MAX_LISTED) rows.push(`and ${tasks.length - MAX_LISTED} more`);
  const permissions = [...new Set(tasks.flatMap(({ allow }) => allow))];
  if (permissions.length > 0) rows.push("", `They may cross: ${permissions.join(", ")}`);
  rows.push("", "A task that was imported before stays as it is.");
  const question = `Import ${plural(tasks.length, "task")} from ${inert(file)}?`;
  const options = { modal: true, detail: rows.join("\n") };
  return (await vscode.window.showInformationMessage(question, options, "Import")) !== undefined;
}

/** `argument` is a file if this is run from the Explorer's menu. */
export async function importPlan(services: WindowContext, argument: unknown): Promise<void> {
  const uri = argument instanceof vscode.Uri ? argument : await pickMarkdown();
  if (!uri) return;
  const folder = vscode.workspace.getWorkspaceFolder(uri);
  const project = (folder && services.workspace.projectIn(folder)) ?? (await pickProject(services));
  const plan = (await vscode.workspace.openTextDocument(uri)).getText();
  const { name, base } = parse(uri.path);
  if (!project || !(await isWanted(plan, base))) return;
  applyCommand(services, project, "importPlan", { plan, name });
  await vscode.commands.executeCommand("millwright.queue.focus");
}
