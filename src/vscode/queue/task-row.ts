import * as vscode from "vscode";
import { numbered } from "../../core/dispatch";
import { clip, oneLine } from "../../core/text";
import type { QueueItem } from "../../engine/views/queue";
import type { TaskRef } from "../project";
import { literal, spending, standing, taskName } from "../text";
import { menuContext } from "./actions";

/** The side bar is narrow, and a long title would push the live phase out of sight. */
const LONGEST_RUNNING_LABEL = 28;
const LONGEST_REASON = 600;

function icon(id: string, colour: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(id, new vscode.ThemeColor(colour));
}

function iconOf({ state, group, ballot, resumesAt, reason }: QueueItem): vscode.ThemeIcon {
  if (ballot) return icon("git-pull-request", "notificationsInfoIcon.foreground");
  if (state === "failed") return icon("error", "list.errorForeground");
  if (group === "needsYou") return icon("warning", "list.warningForeground");
  if (state === "running") return icon("loading~spin", "progressBar.background");
  if (state === "landing") return icon("git-merge", "progressBar.background");
  if (state === "done") return icon("pass", "testing.iconPassed");
  if (state === "cancelled") return icon("circle-slash", "disabledForeground");
  if (resumesAt) return icon("clock", "descriptionForeground");
  return icon(reason ? "debug-pause" : "circle-large-outline", "descriptionForeground");
}

function descriptionOf(task: QueueItem): string {
  if (task.ballot) return "Ready to land";
  if (task.state === "done") return [task.commit?.slice(0, 7), ...spending(task)].join(" · ");
  if (task.state !== "queued") return standing(task);
  return [
    task.after.length > 0 && `after ${numbered(task.after.map((id) => ({ id })))}`,
    task.priority !== 0 && `priority ${task.priority}`,
    task.workflow !== "feature" && task.workflow,
  ]
    .filter(Boolean)
    .join(" · ");
}

function tooltipOf(task: QueueItem): vscode.MarkdownString {
  const { reason, next, workflow, priority } = task;
  const facts = [standing(task), workflow, ...spending(task)];
  if (priority !== 0) facts.push(`priority ${priority}`);
  const paragraphs = [
    `**${literal(taskName(task))}**`,
    reason && literal(clip(reason, LONGEST_REASON)),
    next && `**Next:** ${literal(next)}`,
    literal(facts.join(" · ")),
  ];
  return new vscode.MarkdownString(paragraphs.filter(Boolean).join("\n\n"));
}

export function taskRow(ref: TaskRef, hasNotes: boolean): vscode.TreeItem {
  const { task } = ref;
  const name = taskName(task);
  const { Expanded, None } = vscode.TreeItemCollapsibleState;
  const label = task.group === "running" ? clip(name, LONGEST_RUNNING_LABEL) : name;
  const row = new vscode.TreeItem(label, hasNotes ? Expanded : None);
  row.description = descriptionOf(task);
  row.iconPath = iconOf(task);
  row.tooltip = tooltipOf(task);
  row.contextValue = menuContext(task);
  row.command = { command: "millwright.openTask", title: "Open", arguments: [ref] };
  row.accessibilityInformation = {
    label: oneLine(`${name}, ${standing(task)}. ${task.reason ?? ""}`),
  };
  return row;
}

/** A line under a waiting task, so that its reason can be read without hovering. */
export function noteRow(ref: TaskRef, text: string): vscode.TreeItem {
  const row = new vscode.TreeItem("");
  row.description = text;
  row.tooltip = tooltipOf(ref.task);
  row.command = { command: "millwright.showTask", title: "Show Task", arguments: [ref] };
  row.accessibilityInformation = { label: text };
  return row;
}
