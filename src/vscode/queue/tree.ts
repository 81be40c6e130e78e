import * as vscode from "vscode";
import type { Group } from "../../engine/views/queue";
import type { Project, TaskRef } from "../project";
import { ballotCounts } from "../text";
import type { Workspace } from "../workspace";
import { noteRow, notesOf, taskRow } from "./task-row";

/** A command that is run from a row's menu is handed its node. */
type Node =
  | { kind: "project"; project: Project }
  | { kind: "ballots"; project: Project }
  | { kind: "group"; project: Project; group: Group }
  | ({ kind: "task" } & TaskRef)
  | ({ kind: "note"; text: string; at: number } & TaskRef);

const groupNames: Record<Group, string> = {
  needsYou: "Needs you",
  running: "Running",
  queued: "Queued",
  done: "Done",
};

/** Notes are siblings, not children: they cannot be folded away, and a click toggles nothing. */
function nodesOf(ref: TaskRef): Node[] {
  const notes = notesOf(ref.task).map((text, at): Node => ({ ...ref, kind: "note", text, at }));
  return [{ ...ref, kind: "task" }, ...notes];
}

function tasksIn(project: Project, group: Group): TaskRef[] {
  return project.tasks.filter(({ task }) => task.group === group);
}

function groupsOf(project: Project): Node[] {
  const groups = (Object.keys(groupNames) as Group[])
    .filter((group) => tasksIn(project, group).length > 0)
    .map((group): Node => ({ kind: "group", project, group }));
  return project.ballots.length > 0 ? [{ kind: "ballots", project }, ...groups] : groups;
}

function ballotsRow({ ballots }: Project): vscode.TreeItem {
  const row = new vscode.TreeItem("Ballots");
  const isRed = ballots.some(({ ballot }) => ballot.colour === "red");
  const colour = isRed ? "list.errorForeground" : "list.warningForeground";
  row.description = ballotCounts(ballots).join(" · ");
  row.iconPath = new vscode.ThemeIcon("law", new vscode.ThemeColor(colour));
  row.command = {
    command: "millwright.showBallots",
    title: "Open",
    arguments: ballots.slice(0, 1),
  };
  return row;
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
    if (node.kind === "project") return groupsOf(node.project);
    return node.kind === "group" ? tasksIn(node.project, node.group).flatMap(nodesOf) : [];
  }

  getTreeItem(node: Node): vscode.TreeItem {
    const named = (row: vscode.TreeItem, name: string): vscode.TreeItem =>
      Object.assign(row, { id: `${node.project.key}/${name}` });
    switch (node.kind) {
      case "project":
        return named(projectRow(node.project), "");
      case "ballots":
        return named(ballotsRow(node.project), "ballots");
      case "group":
        return named(groupRow(node.project, node.group), node.group);
      case "task":
        return named(taskRow(node), `${node.task.id}`);
      case "note":
        return named(noteRow(node, node.text), `${node.task.id}/${node.at}`);
    }
  }
}
