// Pickers for a workflow and its items.
import * as vscode from "vscode";
import { workflowTitle } from "../../core/titles";
import type { WorkflowChoice } from "../../engine/api/views/config";
import type { Project, TaskName } from "../state/project";
import { inputBox, pickMany, pickOne } from "../state/prompts";
import { inert, standing, taskName } from "../state/text";
import type { WindowContext } from "../state/workspace";
import { pickProject } from "./pickers";
import type { Uses } from "./services";

function workflowItem({ name, description }: WorkflowChoice): vscode.QuickPickItem {
  const title = workflowTitle(name);
  return {
    label: inert(title),
    description: inert(title === name ? description : `${description} (${name})`),
  };
}

/** Workflows that land a change come last, since Add Task already offers them. */
export async function pickWorkflow({ view }: Project): Promise<WorkflowChoice | undefined> {
  const items = view.config.workflows
    .toSorted((a, b) => Number(a.lands) - Number(b.lands))
    .map((workflow) => ({ ...workflowItem(workflow), workflow }));
  const options = {
    placeHolder: "Choose a workflow to start",
    matchOnDescription: true,
  };
  return (await pickOne(items, options))?.workflow;
}

async function likelyItems({ workspace }: WindowContext, project: Project): Promise<string[]> {
  const entries = await vscode.workspace.fs.readDirectory(vscode.Uri.file(project.root));
  const folders = entries
    .filter(([name, type]) => type === vscode.FileType.Directory && !name.startsWith("."))
    .map(([name]) => `${name}/`);
  const others = workspace.projects.filter((other) => other !== project);
  return [...folders, ...others.map(({ name }) => `project:${name}`)];
}

/** Returns `now` if the operator cancels. */
export async function askItems(
  services: WindowContext,
  project: Project,
  now: string[],
): Promise<string[]> {
  const known = [...new Set([...(await likelyItems(services, project)), ...now])];
  const others = { label: "$(edit) Others…", item: undefined };
  const items = known.map((item) => ({ label: inert(item), item, picked: now.includes(item) }));
  const chosen = await pickMany([...items, others], {
    title: "Items",
    placeHolder: "Choose what it is to work on. With none, it takes every top-level folder",
  });
  if (!chosen) return now;
  const prompt = 'Folders, "project:NAME" or any words, with commas between them.';
  const typed = chosen.includes(others) ? await inputBox({ title: "Items", prompt }) : "";
  const more = (typed ?? "").split(",").map((item) => item.trim());
  return [...new Set([...chosen.flatMap(({ item }) => item ?? []), ...more])].filter(Boolean);
}

/** Shows the given task's workflow, or asks for a workflow or an open task. */
export async function showWorkflow(
  services: Uses<"graphs">,
  given: Partial<TaskName>,
): Promise<void> {
  const project = given.project ?? (await pickProject(services));
  if (!project) return;
  if (given.task) return services.graphs.show(project, given.task.id);
  const { config, queue } = project.view;
  const { Separator } = vscode.QuickPickItemKind;
  const tasks = queue.items.filter(({ group, parent }) => group !== "done" && parent === null);
  const items: (vscode.QuickPickItem & { subject?: string | number })[] = [
    { label: "Workflows", kind: Separator },
    ...config.workflows.map((one) => ({ ...workflowItem(one), subject: one.name })),
    { label: "Open tasks", kind: Separator },
    ...tasks.map((task) => ({
      label: inert(taskName(task)),
      description: inert(`${task.workflow} · ${standing(task)}`),
      subject: task.id,
    })),
  ];
  const options = {
    placeHolder: "Choose a workflow or a task",
    matchOnDescription: true,
  };
  const subject = (await pickOne(items, options))?.subject;
  if (subject !== undefined) services.graphs.show(project, subject);
}
