// The Schedule view. It is there only while the settings name a job for some open project.
import * as vscode from "vscode";
import { sections } from "../../core/markdown";
import { obstacleText } from "../../core/refusal";
import { oneLine } from "../../core/text";
import type { JobView } from "../../engine/api/views/jobs";
import { setContext } from "../state/context-keys";
import type { JobRef } from "../state/project";
import { clockTime, literal } from "../state/text";
import type { Workspace } from "../state/workspace";
import type { Trees } from "../trees/trees";

/** A job's row, or one of the fact rows below it. Separate rows fit a narrow side bar. */
type Node = JobRef & { fact?: string; at?: number };

function factsOf({ fault, nextAt, last }: JobView): string[] {
  const outcome = last?.task ? `#${last.task} ${last.state}` : "did not run";
  return [
    fault ? fault.because : `Next: ${nextAt === null ? "never" : clockTime(nextAt)}`,
    last ? `Last: ${clockTime(last.at)}, ${outcome}` : "It has not run yet",
  ];
}

function tooltipOf({ task, schedule, project, fault, last }: JobView): vscode.MarkdownString {
  const said = [task, `${schedule} in ${project}`, fault && obstacleText(fault), last?.note];
  return new vscode.MarkdownString(sections(...said.map((text) => (text ? literal(text) : ""))));
}

function rowOf({ project, job, fact }: Node): vscode.TreeItem {
  const row = new vscode.TreeItem(fact === undefined ? oneLine(job.name) : "");
  row.tooltip = tooltipOf(job);
  const lastRun = project.task(job.last?.task ?? 0);
  row.command =
    lastRun && !job.fault
      ? { command: "millwright.openTask", title: "Open Its Last Run", arguments: [lastRun] }
      : { command: "millwright.openSettings", title: "Open Machine Settings" };
  if (fact !== undefined) {
    row.description = oneLine(fact);
    row.iconPath = new vscode.ThemeIcon("blank");
    row.accessibilityInformation = { label: fact };
    return row;
  }
  row.description = job.fault ? "Broken" : oneLine(job.task);
  row.iconPath = job.fault
    ? new vscode.ThemeIcon("error", new vscode.ThemeColor("list.errorForeground"))
    : new vscode.ThemeIcon("calendar");
  row.contextValue = job.fault ? "broken" : "job";
  return row;
}

export function showSchedule(workspace: Workspace, trees: Trees): vscode.Disposable {
  const view = vscode.window.createTreeView<Node>("millwright.schedule", {
    treeDataProvider: trees.provider<Node>({
      changes: [workspace.onDidChange],
      children: () =>
        workspace.jobs.flatMap((ref) => [
          ref,
          ...factsOf(ref.job).map((fact, at) => ({ ...ref, fact, at })),
        ]),
      id: ({ job, at }) => JSON.stringify([job.name, at]),
      row: rowOf,
    }),
  });
  let shown = "";
  const update = (): void => {
    const { jobs } = workspace;
    const broken = jobs.filter(({ job }) => job.fault).length;
    if (shown === `${jobs.length} ${broken}`) return;
    shown = `${jobs.length} ${broken}`;
    view.badge = broken > 0 ? { value: broken, tooltip: "Broken jobs" } : undefined;
    setContext("hasJobs", jobs.length > 0);
  };
  return vscode.Disposable.from(view, workspace.onDidChange(update));
}
