// A button in the status bar, there only while a spent budget holds a task back.
import * as vscode from "vscode";
import type { TaskRef } from "../state/project";
import { inert } from "../state/text";
import type { Workspace } from "../state/workspace";

export function offerToRaiseBudget(workspace: Workspace): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("budget", vscode.StatusBarAlignment.Left);
  item.name = "Millwright Budget";
  item.text = "$(credit-card) Raise Budget";
  item.backgroundColor = new vscode.ThemeColor("statusBarItem.warningBackground");
  const update = (): void => {
    const isShared = ({ task }: TaskRef): boolean => task.budget !== undefined;
    const { tasks } = workspace;
    const held = tasks.find(isShared) ?? tasks.find(({ task }) => task.topic === "taskBudget");
    if (!held) return item.hide();
    const command = isShared(held) ? "millwright.raiseBudget" : "millwright.setBudget";
    item.command = { command, title: "Raise Budget", arguments: [held] };
    item.tooltip = inert(held.task.reason ?? "");
    item.show();
  };
  return vscode.Disposable.from(item, workspace.onDidChange(update));
}
