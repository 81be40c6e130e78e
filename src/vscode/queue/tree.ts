import * as vscode from "vscode";
import { clip, oneLine } from "../../core/text";
import type { Group, QueueItem } from "../../engine/views/queue";
import type { Project, TaskRef } from "../project";
import type { Workspace } from "../workspace";
import { noteRow, taskRow } from "./task-row";

/** A command that is run from a row's menu is handed its node. */
export type Node =
  | { kind: "project"; project: Project }
  | { kind: "group"; project: Project; group: Group }
  | ({ kind: "task" } & TaskRef)
  | ({ kind: "note"; text: string; at: number } & TaskRef);

const groupNames: Record<Group, string> = {
  needsYou: "Needs you",
  running: "Running",
  queued: "Queued",
  done: "Done",
};

/** A row cannot wrap, so a reason is broken into rows that fit a side bar of the default width. */
const NOTE_LINE = /\S.{0,37}(?=\s|$)|\S{38}/gu;
const MOST_NOTE_LINES = 4;

function notesOf({ state, reason }: QueueItem): string[] {
  if (reason === null || (state !== "waiting" && state !== "failed")) return [];
  const lines: string[] = oneLine(reason).match(NOTE_LINE) ?? [];
  const rest = lines.splice(MOST_NOTE_LINES - 1).join(" ");
  return rest === "" ? lines : [...lines, clip(rest, 38)];
}

function tasksIn(project: Project, group: Group): TaskRef[] {
  return project.tasks.filter(({ task }) => task.group === group);
}

function groupsOf(project: Project): Node[] {
  return (Object.keys(groupNames) as Group[])
    .filter((group) => tasksIn(project, group).length > 0)
    .map((group) => ({ kind: "group", project, group }));
}

function projectRow({ name, root, view }: Project): vscode.TreeItem {
  const row = new vscode.TreeItem(name, vscode.TreeItemCollapsibleState.Expanded);
  row.description = [
    view.config.problems.length > 0 && "Config error",
    view.queue.paused && "Paused",
    view.queue.items.length === 0 && "No tasks",
  ]
    .filter(Boolean)
    .join(" · ");
  row.iconPath = new vscode.ThemeIcon("repo");
  row.tooltip = root;
  row.contextValue = view.queue.paused ? "project-paused" : "project-running";
  return row;
}

function groupRow(project: Project, group: Group): vscode.TreeItem {
  const row = new vscode.TreeItem(groupNames[group], vscode.TreeItemCollapsibleState.Expanded);
  row.description = String(tasksIn(project, group).length);
  return row;
}

export class QueueTree implements vscode.TreeDataProvider<Node> {
  readonly onDidChangeTreeData: vscode.Event<void>;

  constructor(private readonly workspace: Workspace) {
    this.onDidChangeTreeData = workspace.onDidChange;
  }

  getChildren(node?: Node): Node[] {
    if (!node) {
      const { projects } = this.workspace;
      if (projects.length === 1) return projects.flatMap(groupsOf);
      return projects.map((project) => ({ kind: "project", project }));
    }
    switch (node.kind) {
      case "project":
        return groupsOf(node.project);
      case "group":
        return tasksIn(node.project, node.group).map((ref) => ({ ...ref, kind: "task" }));
      case "task":
        return notesOf(node.task).map((text, at) => ({ ...node, kind: "note", text, at }));
      case "note":
        return [];
    }
  }

  getTreeItem(node: Node): vscode.TreeItem {
    const named = (row: vscode.TreeItem, name: string): vscode.TreeItem =>
      Object.assign(row, { id: `${node.project.key}/${name}` });
    switch (node.kind) {
      case "project":
        return named(projectRow(node.project), "");
      case "group":
        return named(groupRow(node.project, node.group), node.group);
      case "task":
        return named(taskRow(node, notesOf(node.task).length > 0), `${node.task.id}`);
      case "note":
        return named(noteRow(node, node.text), `${node.task.id}/${node.at}`);
    }
  }
}
