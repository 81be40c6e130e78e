import * as vscode from "vscode";
import { costText, spending } from "../../core/capacity/cost";
import type { Ballot } from "../../core/decisions/ballot";
import { numbered } from "../../core/tasks/dispatch";
import { originWords } from "../../core/tasks/origin-words";
import { clip, oneLine, wrappedLines } from "../../core/text";
import { workflowTitle } from "../../core/titles";
import { proofLabel } from "../../core/verdicts/proof";
import type { QueueItem } from "../../engine/api/views/queue";
import type { TaskRef } from "../state/project";
import { isPartDone, literal, standing, taskName } from "../state/text";
import { menuContext } from "./actions";

/** In a side bar of the default width, a longer name pushes the live phase out of sight. */
const MAX_NAME_BESIDE_PHASE = 20;
/** A row cannot wrap, so a reason is broken into rows that fit such a side bar. */
const NOTE_WIDTH = 36;
const MAX_NOTE_LINES = 3;
const MAX_REASON_LENGTH = 600;

const ballotWords: Record<Ballot["topic"], string> = {
  change: "Needs a decision",
  escalation: "Has a question",
  review: "Stuck in review",
  landing: "Ready to land",
  alarm: "Frozen",
  phase: "Your turn",
  conclusion: "Decided",
  notes: "Filed",
  access: "Needs access",
};

function icon(id: string, colour: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(id, new vscode.ThemeColor(colour));
}

export function iconOf(task: QueueItem): vscode.ThemeIcon {
  const { state, group, ballot, choices, resumesAt, undoneBy } = task;
  if (choices.length > 0) return icon("comment-discussion", "notificationsInfoIcon.foreground");
  if (ballot?.topic === "landing")
    return icon("git-pull-request", "notificationsInfoIcon.foreground");
  if (ballot) return icon("question", "list.errorForeground");
  if (undoneBy !== null) return icon("discard", "descriptionForeground");
  if (state === "failed") return icon("error", "list.errorForeground");
  if (group === "needsYou") return icon("warning", "list.warningForeground");
  if (task.isAtForge) return icon("git-pull-request", "charts.blue");
  if (state === "running") return icon("loading~spin", "charts.blue");
  if (state === "landing") return icon("git-merge", "charts.blue");
  if (state === "done" && task.proofVerdict === "unproven")
    return icon("unverified", "list.warningForeground");
  if (state === "done") return icon("pass", "testing.iconPassed");
  if (state === "cancelled") return icon("circle-slash", "disabledForeground");
  if (resumesAt) return icon("clock", "descriptionForeground");
  if (isPartDone(task)) return icon("debug-pause", "charts.blue");
  return icon("circle-large-outline", "descriptionForeground");
}

/** The task's state in a few words, naming what it needs from the operator. */
export function stateOf(task: QueueItem): string {
  if (task.ballot) return ballotWords[task.ballot.topic];
  if (task.topic === "takenOver") return "In your hands";
  if (task.isAtForge && task.pullRequest) return `Pull request ${task.pullRequest.number}`;
  return task.choices.length > 0 ? ballotWords.phase : standing(task);
}

function phaseGoesBelow(task: QueueItem): boolean {
  const isLive = task.state === "running" || task.state === "landing";
  return isLive && taskName(task).length > MAX_NAME_BESIDE_PHASE;
}

/** The lines under a task's row: what must be read without hovering. */
export function notesOf(task: QueueItem): string[] {
  const { state } = task;
  // A phase ballot's question only repeats the task's title, so the reason is shown instead.
  const reason = task.ballot && task.choices.length === 0 ? task.ballot.question : task.reason;
  if (phaseGoesBelow(task)) return [standing(task)];
  if (reason === null || (state !== "waiting" && state !== "failed")) return [];
  const lines = wrappedLines(reason, NOTE_WIDTH);
  const rest = lines.splice(MAX_NOTE_LINES - 1).join(" ");
  return rest === "" ? lines : [...lines, rest];
}

function landedWords(task: QueueItem): string {
  const fate =
    task.undoneBy === null ? task.canBeVetoed && "open to veto" : `undone by #${task.undoneBy}`;
  return [fate, proofLabel(task.proofVerdict), task.commit?.slice(0, 7), ...spending(task)]
    .filter(Boolean)
    .join(" · ");
}

function progressOf(task: QueueItem): string {
  if (phaseGoesBelow(task)) return "";
  if (task.commit !== null) return landedWords(task);
  if (task.state === "done") return `${standing(task)} · ${costText(task.cost)}`;
  if (task.proofVerdict === "unproven") return `${stateOf(task)} · unproven`;
  if (task.state !== "queued") return stateOf(task);
  return [
    isPartDone(task) && standing(task),
    task.after.length > 0 && `after ${numbered(task.after.map((id) => ({ id })))}`,
    task.priority !== 0 && `priority ${task.priority}`,
    task.workflow !== "feature" && workflowTitle(task.workflow),
  ]
    .filter(Boolean)
    .join(" · ");
}

function descriptionOf(task: QueueItem): string {
  const owner = task.parent !== null && `item of #${task.parent}`;
  return [owner, progressOf(task)].filter(Boolean).join(" · ");
}

function tooltipOf(task: QueueItem): vscode.MarkdownString {
  const { reason, next, workflow, priority } = task;
  const facts = [
    standing(task),
    workflowTitle(workflow),
    task.size,
    ...originWords(task),
    ...spending(task),
  ];
  if (priority !== 0) facts.push(`priority ${priority}`);
  const paragraphs = [
    `**${literal(taskName(task))}**`,
    reason && literal(clip(reason, MAX_REASON_LENGTH)),
    next && `**Next:** ${literal(next)}`,
    literal(facts.join(" · ")),
  ];
  return new vscode.MarkdownString(paragraphs.filter(Boolean).join("\n\n"));
}

export function taskRow(ref: TaskRef): vscode.TreeItem {
  const { task } = ref;
  const name = taskName(task);
  const row = new vscode.TreeItem(name);
  row.description = descriptionOf(task);
  row.iconPath = iconOf(task);
  row.tooltip = tooltipOf(task);
  row.contextValue = menuContext(ref);
  row.command = { command: "millwright.openTask", title: "Open", arguments: [ref] };
  row.accessibilityInformation = {
    label: oneLine(
      `${[name, standing(task), proofLabel(task.proofVerdict) ?? []].flat().join(", ")}. ${task.reason ?? ""}`,
    ),
  };
  return row;
}

export function noteRow(ref: TaskRef, text: string): vscode.TreeItem {
  const row = new vscode.TreeItem("");
  row.description = clip(text, MAX_REASON_LENGTH);
  row.iconPath = new vscode.ThemeIcon("blank");
  row.tooltip = tooltipOf(ref.task);
  row.command = { command: "millwright.openTask", title: "Open", arguments: [ref] };
  row.accessibilityInformation = { label: text };
  return row;
}
