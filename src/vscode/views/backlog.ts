// The Left to Fix view. It is there only while some project has a debt.
import * as vscode from "vscode";
import { fenced, sections } from "../../core/markdown";
import { clip, oneLine, printable } from "../../core/text";
import { setContext } from "../state/context-keys";
import type { DebtRef } from "../state/project";
import { literal } from "../state/text";
import type { Workspace } from "../state/workspace";
import type { Trees } from "../trees/trees";

const MAX_DETAIL_LENGTH = 2000;
/** Splits off a leading "PATH:LINE", which would push the problem out of a narrow side bar. */
const PLACE = /^(\S+:\d+): (.+)$/;

function debtRow({ project, debt }: DebtRef, namesProject: boolean): vscode.TreeItem {
  const [, place, problem = debt.text] = PLACE.exec(debt.text) ?? [];
  const row = new vscode.TreeItem(oneLine(problem));
  const detail = clip(printable(debt.detail || debt.text), MAX_DETAIL_LENGTH);
  row.description = [namesProject && project.name, place].filter(Boolean).join(" · ");
  row.iconPath = new vscode.ThemeIcon("tools");
  row.tooltip = new vscode.MarkdownString(
    sections(
      detail.includes("\n") ? fenced(detail, "text") : literal(detail),
      debt.task !== null && `Left by task ${debt.task}.`,
    ),
  );
  return row;
}

export function showBacklog(workspace: Workspace, trees: Trees): vscode.Disposable {
  const debts = (): DebtRef[] => workspace.projects.flatMap((project) => project.debts);
  const view = vscode.window.createTreeView<DebtRef>("millwright.backlog", {
    treeDataProvider: trees.provider<DebtRef>({
      changes: [workspace.onDidChange],
      children: debts,
      id: ({ project, debt }) => `${project.key}/${debt.id}`,
      row: (ref) => debtRow(ref, workspace.projects.length > 1),
    }),
  });
  let shown = 0;
  const update = (): void => {
    const { length } = debts();
    if (length === shown) return;
    shown = length;
    view.description = String(length);
    setContext("hasDebts", length > 0);
  };
  return vscode.Disposable.from(view, workspace.onDidChange(update));
}
