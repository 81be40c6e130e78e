// The Ideas view: notes that are not yet work, each with its conversation once it is opened.
import * as vscode from "vscode";
import { sections } from "../core/prompt";
import { clip } from "../core/text";
import type { IdeaRef } from "./project";
import { iconOf, stateOf } from "./queue/task-row";
import { clockTime, literal } from "./text";
import type { Workspace } from "./workspace";

const LONGEST_DETAIL = 2000;

function ideaRow(ref: IdeaRef, namesProject: boolean): vscode.TreeItem {
  const { project, idea } = ref;
  const task = idea.task === null ? undefined : project.task(idea.task)?.task;
  const row = new vscode.TreeItem(idea.text);
  row.id = `${project.key}/${idea.id}`;
  row.description = [namesProject && project.name, task && stateOf(task)]
    .filter(Boolean)
    .join(" · ");
  row.iconPath = task ? iconOf(task) : new vscode.ThemeIcon("lightbulb");
  row.tooltip = new vscode.MarkdownString(
    sections(
      literal(clip(idea.detail || idea.text, LONGEST_DETAIL)),
      literal(`Noted at ${clockTime(idea.at)}. Open it to talk it through.`),
    ),
  );
  row.command = { command: "millwright.openIdea", title: "Open", arguments: [ref] };
  return row;
}

export function showIdeas(workspace: Workspace): vscode.Disposable {
  return vscode.window.createTreeView<IdeaRef>("millwright.ideas", {
    treeDataProvider: {
      onDidChangeTreeData: workspace.onDidChange,
      getChildren: () => workspace.projects.flatMap(({ ideas }) => ideas),
      getTreeItem: (ref) => ideaRow(ref, workspace.projects.length > 1),
    },
  });
}
