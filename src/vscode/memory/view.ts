import * as vscode from "vscode";
import { grouped } from "../../core/grouping";
import { fenced } from "../../core/markdown";
import { clip, fieldLabel } from "../../core/text";
import type { NoteRef, Project } from "../state/project";
import type { Workspace } from "../state/workspace";
import type { Trees } from "../trees/trees";
import { noteUri } from "./files";

type Folder = { project: Project; kind: string; notes: NoteRef[] };

const MAX_TOOLTIP_LENGTH = 2000;

function foldersOf(project: Project): Folder[] {
  const notes = project.notes.toSorted(
    (a, b) => Number(b.note.isInInbox) - Number(a.note.isInInbox),
  );
  const byKind = grouped(notes, ({ note }) => note.path.split("/")[0] ?? "");
  return [...byKind].map(([kind, own]) => ({ project, kind, notes: own }));
}

function folderRow({ project, kind, notes }: Folder, namesProject: boolean): vscode.TreeItem {
  const row = new vscode.TreeItem(fieldLabel(kind), vscode.TreeItemCollapsibleState.Expanded);
  row.description = [namesProject && project.name, notes.length].filter(Boolean).join(" · ");
  return row;
}

function noteRow({ project, note }: NoteRef): vscode.TreeItem {
  const { path, title, tags, text, isInInbox, isConfirmed, task } = note;
  const row = new vscode.TreeItem(title);
  const inboxMarks = [task === null ? "to be filed" : "needs you"];
  row.description = (
    isInInbox ? inboxMarks : [...(isConfirmed ? [] : ["unconfirmed"]), ...tags]
  ).join(" · ");
  row.iconPath = new vscode.ThemeIcon(
    isInInbox ? "inbox" : isConfirmed ? "verified" : "unverified",
  );
  row.tooltip = new vscode.MarkdownString(fenced(clip(text, MAX_TOOLTIP_LENGTH), "markdown"));
  row.contextValue = "note";
  row.command = { command: "vscode.open", title: "Open", arguments: [noteUri(project, path)] };
  return row;
}

export function showMemory(workspace: Workspace, trees: Trees): vscode.Disposable {
  return vscode.window.createTreeView("millwright.memory", {
    treeDataProvider: trees.provider<Folder | NoteRef>({
      changes: [workspace.onDidChangeMemory],
      children: (node) =>
        node && "notes" in node ? node.notes : workspace.projects.flatMap(foldersOf),
      id: (node) => `${node.project.key}/${"notes" in node ? node.kind : node.note.path}`,
      row: (node) =>
        "notes" in node ? folderRow(node, workspace.projects.length > 1) : noteRow(node),
    }),
  });
}
