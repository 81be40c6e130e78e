// The quick pick for a new task: its input is the title, and its items are the options.
import { basename } from "node:path";
import * as vscode from "vscode";
import { numbered } from "../../core/tasks/dispatch";
import { branchesOf, otherProjects } from "../../engine/api/views/offers";
import type { Written } from "../documents/draft";
import type { Project } from "../state/project";
import { pickMany, pickOne } from "../state/prompts";
import { inert } from "../state/text";
import type { WindowContext } from "../state/workspace";
import { askCriterion, askDependencies, askPriority } from "./pickers";
import { askItems, pickWorkflow } from "./workflows";

export type Form = Written & {
  priority: number;
  after: number[];
  items: string[];
};
type Choice = vscode.QuickPickItem & {
  workflow?: string;
  detour?: "priority" | "after" | "reads" | "onto" | "items" | "workflow" | "draft";
  /** The index of the criterion to edit or add. */
  criterion?: number;
};

const DEFAULT_WORKFLOW = "feature";
const workflowIcons: Record<string, string> = { feature: "add", bugfix: "bug" };

function branchText({ context, id }: Project, { onto }: Form): string {
  const { trunk, current = trunk } = branchesOf(context, id);
  return inert(onto ?? (current === trunk ? trunk : `${trunk}, though you are on ${current}`));
}

async function askBranch({ context, id }: Project): Promise<string | undefined> {
  const { trunk, current = trunk, all } = branchesOf(context, id);
  const items = [...new Set([current, ...all])].map((name) => ({
    label: `$(git-branch) ${inert(name)}`,
    description: name === trunk ? "trunk" : name === current ? "checked out" : undefined,
    name,
  }));
  const placeHolder = "Choose the branch that it builds on and lands on";
  return (await pickOne(items, { title: "Branch", placeHolder }))?.name;
}

async function askReads({ context, id }: Project, { reads }: Form): Promise<string[] | undefined> {
  const items = otherProjects(context, id).map((root) => ({
    label: inert(basename(root)),
    description: inert(root),
    picked: reads?.includes(root),
    root,
  }));
  const placeHolder = "Choose the projects whose trunk its agents may read";
  const options = { title: "Other Projects", placeHolder };
  return (await pickMany(items, options))?.map(({ root }) => root);
}

/** Until the operator chooses another, it offers the workflows that land a change. */
function choicesFor(project: Project, form: Form, mayDraft: boolean): Choice[] {
  const { priority, after, criteria, items } = form;
  const chosen = project.workflow(form.workflow);
  const isDefault = ({ name }: { name: string }): number => Number(name === DEFAULT_WORKFLOW);
  const workflows = project.view.config.workflows
    .filter((one) => (chosen ? one === chosen : one.lands))
    .toSorted((a, b) => isDefault(b) - isDefault(a))
    .map(({ name, description }) => ({
      label: `$(${workflowIcons[name] ?? "type-hierarchy-sub"}) Add as ${inert(name)}`,
      description: inert(description),
      workflow: name,
    }));
  const dependencies = numbered(after.map((id) => ({ id }))) || "none";
  const scope = inert(items.join(", ")) || "every top-level folder";
  const itemsRow: Choice = { label: "$(folder) Items…", description: scope, detour: "items" };
  const choices: Choice[] = [
    ...workflows,
    { label: "$(ellipsis) Another Workflow…", detour: "workflow" },
    { label: "", kind: vscode.QuickPickItemKind.Separator },
    ...(chosen?.takesItems ? [itemsRow] : []),
    ...criteria.map((text, at) => ({
      label: `$(check) Criterion ${at + 1}`,
      description: inert(text),
      criterion: at,
    })),
    { label: "$(checklist) Acceptance Criterion…", criterion: criteria.length },
    { label: "$(arrow-up) Priority…", description: String(priority), detour: "priority" },
    { label: "$(references) Dependencies…", description: dependencies, detour: "after" },
    { label: "$(git-branch) Branch…", description: branchText(project, form), detour: "onto" },
  ];
  if (otherProjects(project.context, project.id).length > 0) {
    const description = inert(form.reads?.map((root) => basename(root)).join(", ") || "none");
    choices.push({ label: "$(repo) Other Projects to Read…", description, detour: "reads" });
  }
  if (mayDraft) choices.push({ label: "$(markdown) Write a Description…", detour: "draft" });
  // What is typed is the title, not a filter.
  return choices.map((choice) => ({ ...choice, alwaysShow: true }));
}

export function askForm(
  project: Project,
  form: Form,
  mayDraft: boolean,
): Promise<Choice | undefined> {
  const pick = vscode.window.createQuickPick<Choice>();
  pick.title = `Add a Task to ${inert(project.name)}`;
  pick.placeholder = "What should be done? Type a title and press Enter";
  pick.value = form.title;
  pick.items = choicesFor(project, form, mayDraft);
  pick.ignoreFocusOut = true;
  // Or a title such as "Add b" would sort "Add as bugfix" to the top. The typings lack this field.
  Object.assign(pick, { sortByLabel: false });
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

export async function takeDetour(
  services: WindowContext,
  project: Project,
  form: Form,
  choice: Choice,
): Promise<void> {
  const { detour, criterion } = choice;
  if (criterion !== undefined) form.criteria = await askCriterion(form.criteria, criterion);
  if (detour === "priority") form.priority = (await askPriority(form.priority)) ?? form.priority;
  if (detour === "after")
    form.after = (await askDependencies(services, project, form)) ?? form.after;
  if (detour === "reads") form.reads = (await askReads(project, form)) ?? form.reads;
  if (detour === "onto") form.onto = (await askBranch(project)) ?? form.onto;
  if (detour === "items") form.items = await askItems(services, project, form.items);
  if (detour === "workflow") {
    form.workflow = (await pickWorkflow(project))?.name ?? form.workflow;
    if (!project.workflow(form.workflow)?.takesItems) form.items = [];
  }
}
