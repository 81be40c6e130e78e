// The commands that add a task. Only a title is required.
import { relative } from "node:path";
import * as vscode from "vscode";
import { fenced } from "../../core/markdown";
import { Refusal } from "../../core/refusal";
import { requireSoundConfig } from "../../engine/api/views/config";
import { branchOffers, type Offer, permissionOffers } from "../../engine/api/views/offers";
import { applyAndOpen } from "../discussion/tabs";
import type { Written } from "../documents/draft";
import { applyCommand, showError } from "../state/apply-command";
import type { Project } from "../state/project";
import { inert } from "../state/text";
import { offerRefining } from "./backlog";
import { pickProject } from "./pickers";
import type { Uses } from "./services";
import { askForm, type Form, takeDetour } from "./task-form";
import { pickWorkflow } from "./workflows";

type Services = Uses<"discussions" | "draft" | "notices">;

/** Whether a task was queued. After a refusal it asks again, with all that was typed. */
async function compose(
  services: Services,
  project: Project,
  start: Written,
  mayDraft: boolean,
): Promise<boolean> {
  requireSoundConfig(project.context, project.id);
  services.workspace.refresh();
  const { priority = 0, after = [], items = [] } = start;
  const form: Form = { ...start, priority, after, items };
  for (;;) {
    const choice = await askForm(project, form, mayDraft);
    if (!choice) return false;
    if (choice.detour === "draft")
      return services.draft.open({ ...form, project: project.key }).then(() => false);
    if (choice.workflow === undefined) await takeDetour(services, project, form, choice);
    else if (queue(services, project, { ...form, workflow: choice.workflow })) return true;
  }
}

async function makeOffers(
  services: Uses<"notices">,
  project: Project,
  id: number,
  form: Form,
): Promise<void> {
  const make = async ({ because, action, change }: Offer): Promise<void> => {
    const text = `#${id} is queued. ${inert(because)}`;
    if (await vscode.window.showInformationMessage(text, inert(action)))
      applyCommand(services, project, "amend", { id, ...change });
  };
  try {
    const permissions = await permissionOffers(project.context, project.id, form);
    await Promise.all(
      [...branchOffers(project.context, project.id, form), ...permissions].map(make),
    );
  } catch (error) {
    await showError(services, error);
  }
}

function queue(services: Uses<"discussions" | "notices">, project: Project, form: Form): boolean {
  try {
    const { taskId, advice, warnings = [] } = applyAndOpen(services, project, "add", form);
    for (const warning of warnings) void vscode.window.showWarningMessage(inert(warning), "OK");
    if (taskId) void makeOffers(services, project, taskId, form);
    if (taskId && advice) void offerRefining(project, taskId, advice);
  } catch (error) {
    void showError(services, error);
    return false;
  }
  if (!project.isDemo)
    services.notices.mentionQuitting(project).catch((error: unknown) => showError(services, error));
  return true;
}

export async function startWorkflow(
  services: Services,
  project: Project,
  name?: string,
): Promise<void> {
  requireSoundConfig(project.context, project.id);
  const workflow = name ?? (await pickWorkflow(project))?.name;
  if (workflow)
    await compose(services, project, { title: "", body: "", criteria: [], workflow }, true);
}

export async function addTask(services: Services, project: Project): Promise<void> {
  await compose(services, project, { title: "", body: "", criteria: [] }, true);
}

function quoted(project: Project, document: vscode.TextDocument, range: vscode.Range): string {
  const { start, end } = range;
  const last = end.character === 0 ? end.line : end.line + 1;
  const lines = last > start.line + 1 ? `lines ${start.line + 1} to ${last}` : `line ${last}`;
  const path = relative(project.root, document.uri.fsPath).replaceAll("\\", "/");
  const isInProject = document.uri.scheme === "file" && !path.startsWith("../");
  const code = fenced(document.getText(range), document.languageId);
  return isInProject ? `In ${path}, ${lines}:\n\n${code}` : code;
}

export async function addTaskFromSelection(services: Services): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const ranges = editor?.selections.filter(({ isEmpty }) => !isEmpty) ?? [];
  if (!editor || ranges.length === 0) {
    throw new Refusal("Nothing is selected.", "Select the code or text that the task is about.");
  }
  const folder = vscode.workspace.getWorkspaceFolder(editor.document.uri);
  const project = (folder && services.workspace.projectIn(folder)) ?? (await pickProject(services));
  if (!project) return;
  const body = ranges.map((range) => quoted(project, editor.document, range)).join("\n\n");
  await compose(services, project, { title: "", body, criteria: [] }, true);
}

export async function submitDraft(services: Services): Promise<void> {
  const written = await services.draft.read();
  const project = await pickProject(services, ({ key }) => key === written.project);
  if (!project) return;
  // If the draft's project was closed, drop its dependencies and its branch, which are that project's.
  const start =
    project.key === written.project ? written : { ...written, after: [], onto: undefined };
  if (await compose(services, project, start, false)) await services.draft.discard(written);
}
