import * as vscode from "vscode";
import { grouped } from "../../core/grouping";
import type { Group } from "../../engine/api/views/queue";
import type { BallotRef, Project, TaskRef } from "../state/project";
import { ballotCounts } from "../state/text";
import type { WindowContext } from "../state/workspace";
import type { Trees } from "../trees/trees";
import type { QueueFilter } from "./filter";
import { noteRow, notesOf, taskRow } from "./task-row";

/** A command that is run from a row's menu is handed its node. */
export type Node =
  | { kind: "project"; project: Project }
  | ({ kind: "ballots" } & BallotRef)
  | { kind: "group"; project: Project; group: Group; tasks: TaskRef[] }
  | { kind: "more"; project: Project; group: Group; count: number }
  | ({ kind: "task" } & TaskRef)
  | ({ kind: "note"; text: string; at: number } & TaskRef);

/** The editor is sent every row of a group whenever one comes or goes. */
const MAX_ROWS = 200;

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

function groupsOf(project: Project, filter: QueueFilter): Node[] {
  const byGroup = grouped(filter.tasksOf(project), ({ task }) => task.group);
  // Adding or removing a group redraws every row, so these two stay while there is work.
  const flowing: Group[] = ["running", "queued"];
  const isFlowing =
    !filter.text && !project.view.queue.paused && flowing.some((one) => byGroup.has(one));
  const groups = (Object.keys(groupNames) as Group[]).flatMap((group): Node[] => {
    const tasks = byGroup.get(group) ?? (isFlowing && flowing.includes(group) && []);
    return tasks ? [{ kind: "group", project, group, tasks }] : [];
  });
  const [first] = project.ballots;
  return first ? [{ ...first, kind: "ballots" }, ...groups] : groups;
}

function rowsOf({ project, group, tasks }: Extract<Node, { kind: "group" }>): Node[] {
  const rows = tasks.slice(0, MAX_ROWS).flatMap(nodesOf);
  const count = tasks.length - MAX_ROWS;
  return count > 0 ? [...rows, { kind: "more", project, group, count }] : rows;
}

function moreRow(count: number): vscode.TreeItem {
  const row = new vscode.TreeItem(`${count.toLocaleString("en")} more`);
  row.description = "Filter to find one";
  row.iconPath = new vscode.ThemeIcon("ellipsis");
  row.command = { command: "millwright.filterQueue", title: "Filter" };
  return row;
}

function ballotsRow(first: BallotRef): vscode.TreeItem {
  const { ballots } = first.project;
  const row = new vscode.TreeItem("Ballots");
  const isRed = ballots.some(({ ballot }) => ballot.colour === "red");
  const colour = isRed ? "list.errorForeground" : "list.warningForeground";
  row.description = ballotCounts(ballots).join(" · ");
  row.iconPath = new vscode.ThemeIcon("law", new vscode.ThemeColor(colour));
  row.command = { command: "millwright.showBallots", title: "Open", arguments: [first] };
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

function groupRow(group: Group, count: number): vscode.TreeItem {
  const row = new vscode.TreeItem(groupNames[group], vscode.TreeItemCollapsibleState.Expanded);
  row.description = count.toLocaleString("en");
  return row;
}

function rowOf(node: Node): vscode.TreeItem {
  switch (node.kind) {
    case "project":
      return projectRow(node.project);
    case "ballots":
      return ballotsRow(node);
    case "group":
      return groupRow(node.group, node.tasks.length);
    case "more":
      return moreRow(node.count);
    case "task":
      return taskRow(node);
    case "note":
      return noteRow(node, node.text);
  }
}

function idOf(node: Node): string {
  const group = "group" in node ? node.group : "";
  const task = "task" in node ? node.task.id : "";
  return [node.project.key, node.kind, group, task, "at" in node ? node.at : ""].join("/");
}

export type QueueParts = WindowContext & { filter: QueueFilter; trees: Trees };

export function queueTree({ workspace, filter, trees }: QueueParts): vscode.TreeDataProvider<Node> {
  const children = (node?: Node): Node[] => {
    if (!node) {
      const { projects } = workspace;
      if (projects.length === 1) return projects.flatMap((one) => groupsOf(one, filter));
      return projects.map((project) => ({ kind: "project", project }));
    }
    if (node.kind === "project") return groupsOf(node.project, filter);
    return node.kind === "group" ? rowsOf(node) : [];
  };
  const changes = [workspace.onDidChange, filter.onDidChange];
  return trees.provider({ changes, children, id: idOf, row: rowOf });
}
