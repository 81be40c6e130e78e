// The Ideas view: notes that are not yet work, each with its conversation once it is opened.
import * as vscode from "vscode";
import { sections } from "../../core/markdown";
import { clip } from "../../core/text";
import { iconOf, stateOf } from "../queue/task-row";
import type { IdeaRef } from "../state/project";
import { clockTime, literal } from "../state/text";
import type { Workspace } from "../state/workspace";
import type { Trees } from "../trees/trees";

const MAX_DETAIL_LENGTH = 2000;

function ideaRow(ref: IdeaRef, namesProject: boolean): vscode.TreeItem {
  const { project, idea } = ref;
  const task = idea.task === null ? undefined : project.task(idea.task)?.task;
  const row = new vscode.TreeItem(idea.text);
  const { proposal } = idea;
  const origin = proposal && `proposed after #${proposal.from}`;
  row.description = [namesProject && project.name, task ? stateOf(task) : origin]
    .filter(Boolean)
    .join(" · ");
  row.iconPath = task
    ? iconOf(task)
    : new vscode.ThemeIcon(proposal ? "lightbulb-sparkle" : "lightbulb");
  row.contextValue = idea.task === null ? "open" : "taken";
  row.tooltip = new vscode.MarkdownString(
    sections(
      literal(clip(idea.detail || idea.text, MAX_DETAIL_LENGTH)),
      proposal !== null &&
        literal(
          [`Generation ${proposal.generation}.`, proposal.waitsBecause, proposal.verdict]
            .filter(Boolean)
            .join(" "),
        ),
      literal(`Noted at ${clockTime(idea.at)}. Open it to talk it through.`),
    ),
  );
  const isBuilding = task && !project.workflow(task.workflow)?.hasDiscussion;
  row.command = isBuilding
    ? { command: "millwright.openTask", title: "Open", arguments: [{ project, task }] }
    : { command: "millwright.openIdea", title: "Open", arguments: [ref] };
  return row;
}

export function showIdeas(workspace: Workspace, trees: Trees): vscode.Disposable {
  return vscode.window.createTreeView("millwright.ideas", {
    treeDataProvider: trees.provider<IdeaRef>({
      changes: [workspace.onDidChange],
      children: () => workspace.projects.flatMap(({ ideas }) => ideas),
      id: ({ project, idea }) => `${project.key}/${idea.id}`,
      row: (ref) => ideaRow(ref, workspace.projects.length > 1),
    }),
  });
}
