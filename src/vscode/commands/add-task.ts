// Adding a task: a title and Enter, with everything else one arrow key away.
import { relative } from "node:path";
import * as vscode from "vscode";
import { numbered } from "../../core/dispatch";
import { Refusal } from "../../core/refusal";
import { fenced } from "../../core/text";
import { requireSoundConfig } from "../../engine/views/config";
import type { Written } from "../documents/draft";
import type { Project } from "../project";
import { inert } from "../text";
import { askCriterion, askDependencies, askPriority, pickProject } from "./choices";
import type { Door } from "./door";
import { showError, steer } from "./outcome";

type Form = Written & { priority: number; after: number[] };
type Choice = vscode.QuickPickItem & {
  workflow?: string;
  detour?: "priority" | "after" | "draft";
  /** The place in the list of the criterion to write. */
  criterion?: number;
};

const DEFAULT_WORKFLOW = "feature";
const workflowIcons: Record<string, string> = { feature: "add", bugfix: "bug" };

function choicesFor(project: Project, form: Form, mayDraft: boolean): Choice[] {
  const { priority, after, criteria } = form;
  const isDefault = ({ name }: { name: string }): number => Number(name === DEFAULT_WORKFLOW);
  const workflows = project.view.config.workflows
    .toSorted((a, b) => isDefault(b) - isDefault(a))
    .map(({ name, description }) => ({
      label: `$(${workflowIcons[name] ?? "type-hierarchy-sub"}) Add as ${inert(name)}`,
      description: inert(description),
      workflow: name,
    }));
  const dependencies = numbered(after.map((id) => ({ id }))) || "none";
  const choices: Choice[] = [
    ...workflows,
    { label: "", kind: vscode.QuickPickItemKind.Separator },
    ...criteria.map((text, at) => ({
      label: `$(check) Criterion ${at + 1}`,
      description: inert(text),
      criterion: at,
    })),
    { label: "$(checklist) Acceptance Criterion…", criterion: criteria.length },
    { label: "$(arrow-up) Priority…", description: String(priority), detour: "priority" },
    { label: "$(references) Dependencies…", description: dependencies, detour: "after" },
  ];
  if (mayDraft) choices.push({ label: "$(markdown) Write a Description…", detour: "draft" });
  // What is typed is the title, not a filter.
  return choices.map((choice) => ({ ...choice, alwaysShow: true }));
}

function ask(project: Project, form: Form, mayDraft: boolean): Promise<Choice | undefined> {
  const pick = vscode.window.createQuickPick<Choice>();
  pick.title = `Add a Task to ${inert(project.name)}`;
  pick.placeholder = "What should be done? Type a title and press Enter";
  pick.value = form.title;
  pick.items = choicesFor(project, form, mayDraft);
  pick.ignoreFocusOut = true;
  return new Promise((resolve) => {
    pick.onDidAccept(() => {
      const [choice] = pick.selectedItems;
      form.title = pick.value;
      if (choice?.workflow && form.title.trim() === "") pick.prompt = "Type a title first.";
      else if (choice) {
        resolve(choice);
        pick.dispose();
      }
    });
    pick.onDidHide(() => {
      resolve(undefined);
      pick.dispose();
    });
    pick.show();
  });
}

/** Whether a task was queued. After a refusal it asks again, with all that was typed. */
async function compose(
  door: Door,
  project: Project,
  start: Written,
  mayDraft: boolean,
): Promise<boolean> {
  requireSoundConfig(project.line, project.id);
  door.workspace.refresh();
  const form: Form = { ...start, priority: 0, after: [] };
  for (;;) {
    const choice = await ask(project, form, mayDraft);
    if (!choice) return false;
    if (choice.detour === "draft") return door.draft.open(form).then(() => false);
    if (choice.criterion !== undefined) {
      form.criteria = await askCriterion(form.criteria, choice.criterion);
    } else if (choice.detour === "priority") {
      form.priority = (await askPriority(form.priority)) ?? form.priority;
    } else if (choice.detour === "after") {
      form.after = (await askDependencies(project, form)) ?? form.after;
    } else if (queue(door, project, form, choice.workflow)) return true;
  }
}

function queue(door: Door, project: Project, form: Form, workflow: string | undefined): boolean {
  try {
    steer(door, project, "add", { ...form, workflow });
  } catch (error) {
    void showError(door, error);
    return false;
  }
  if (!project.isDemo) door.notices.mentionQuitting();
  return true;
}

export async function addTask(door: Door, project: Project): Promise<void> {
  await compose(door, project, { title: "", body: "", criteria: [] }, true);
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

export async function addTaskFromSelection(door: Door): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const ranges = editor?.selections.filter(({ isEmpty }) => !isEmpty) ?? [];
  if (!editor || ranges.length === 0) {
    throw new Refusal("Nothing is selected.", "Select the code or text that the task is about.");
  }
  const folder = vscode.workspace.getWorkspaceFolder(editor.document.uri);
  const project = (folder && door.workspace.projectIn(folder)) ?? (await pickProject(door));
  if (!project) return;
  const body = ranges.map((range) => quoted(project, editor.document, range)).join("\n\n");
  await compose(door, project, { title: "", body, criteria: [] }, true);
}

export async function submitDraft(door: Door): Promise<void> {
  const written = await door.draft.read();
  const project = await pickProject(door);
  if (project && (await compose(door, project, written, false))) await door.draft.discard(written);
}
