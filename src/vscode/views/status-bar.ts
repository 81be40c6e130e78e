// The status bar item: the queue's counts, quota and spending.
import * as vscode from "vscode";
import { billingWords } from "../../core/billing-words";
import { costText } from "../../core/capacity/cost";
import { percent } from "../../core/capacity/meter";
import { sections } from "../../core/markdown";
import { unlessRefused } from "../../core/refusal";
import { spanText } from "../../core/time";
import type { Group } from "../../engine/api/views/queue";
import { budgetText, channelLines, type Quota, quotaOf } from "../../engine/api/views/quota";
import { workersLines, workersText } from "../../engine/api/views/workers";
import { goesOnInBackground } from "../../install/handover";
import { ballotCounts, inert, literal, quittingText } from "../state/text";
import type { Workspace } from "../state/workspace";

const BUDGET_WARNS_AT = 0.8;

type MeterReading = { parts: string[]; isUnderPressure: boolean; tooltip: string };

function tightestWindow({ channels }: Quota, nowMs: number): string | undefined {
  const [window] = channels
    .flatMap(({ windows }) => windows)
    .toSorted((a, b) => (b.used ?? -1) - (a.used ?? -1));
  if (window === undefined || window.used === null) return undefined;
  const stale = window.stale ? " (stale)" : "";
  return `${inert(window.name, 30)} ${percent(window.used)}${stale}, resets in ${spanText(Date.parse(window.resetsAt) - nowMs)}`;
}

function tooltipOf(quota: Quota, nowMs: number): string {
  const channels = quota.channels.map((channel) => {
    const heading = `**${literal(channel.name)}**, ${literal(billingWords(channel.account))}`;
    return `${heading}  \n${literal(channelLines(channel, nowMs).join("\n"))}`;
  });
  const [queue, ...workers] = quota.workers ? workersLines(quota.workers) : [];
  return [
    ...(queue ? [`**${literal(queue)}**  \n${literal(workers.join("\n"))}`] : []),
    ...channels,
    `**Today in all:** ${literal(`${costText(quota.today)}\n${budgetText(quota)}`)}`,
  ].join("\n\n");
}

function readMeter(quota: Quota, nowMs: number): MeterReading {
  const { channels, budget, workers } = quota;
  const isBudgetTight = budget.spentUsd > 0 && budget.spentUsd >= budget.dailyUsd * BUDGET_WARNS_AT;
  const isHeld = channels.some(({ stopped, underPressure }) => stopped !== null && !underPressure);
  const parts = [
    workers && workersText(workers),
    tightestWindow(quota, nowMs),
    isHeld && "channel stopped",
    isBudgetTight && `budget ${percent(Math.min(1, budget.spentUsd / budget.dailyUsd))}`,
  ].filter((part) => typeof part === "string");
  const isUnderPressure =
    isBudgetTight || isHeld || channels.some(({ underPressure }) => underPressure);
  return { parts, isUnderPressure, tooltip: tooltipOf(quota, nowMs) };
}

/** Polled, since usage and reset times change without any change in the queue. */
const METER_EVERY_MS = 2000;

type Status = { icon: string; parts: string[]; isUrgent: boolean };

function statusOf({ projects, tasks, ballots, refusal }: Workspace): Status {
  if (refusal) return { icon: "error", parts: ["stopped"], isUrgent: true };
  const count = (group: Group): number => tasks.filter(({ task }) => task.group === group).length;
  const [needsYou, running, queued] = [count("needsYou"), count("running"), count("queued")];
  const yellows = ballots.filter(({ ballot }) => ballot.colour === "yellow");
  const isPaused = projects.some(({ view }) => view.queue.paused);
  const isBroken = projects.some(({ view }) => view.config.problems.length > 0);
  const parts = [
    isBroken && "config error",
    needsYou > 0 && `${needsYou} ${needsYou === 1 ? "needs" : "need"} you`,
    ...ballotCounts(yellows),
    isPaused && "paused",
    running > 0 && `${running} running`,
    queued > 0 && `${queued} queued`,
  ].filter((part) => part !== false);

  if (isBroken) return { icon: "warning", parts, isUrgent: true };
  if (needsYou > 0) return { icon: "bell-dot", parts, isUrgent: true };
  if (isPaused) return { icon: "debug-pause", parts, isUrgent: false };
  if (running > 0) return { icon: "sync~spin", parts, isUrgent: false };
  return { icon: queued > 0 ? "clock" : "check-all", parts, isUrgent: false };
}

export function showStatus(workspace: Workspace): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "Millwright";
  item.command = "millwright.queue.focus";
  let shown = "";

  const update = (): void => {
    const [project] = workspace.projects;
    if (!project && !workspace.refusal) return item.hide();
    const quota = project && unlessRefused(() => quotaOf(project.context));
    const meter = quota && readMeter(quota, Date.now());
    const { icon, parts, isUrgent } = statusOf(workspace);
    const facts = [parts.join(", "), ...(meter?.parts ?? [])].filter(Boolean).join(" · ");
    const label = facts === "" ? "Millwright" : `Millwright: ${facts}`;
    const tooltip = sections(
      meter?.tooltip ?? "",
      project ? literal(quittingText(goesOnInBackground(project.context))) : "",
    );
    const warns = isUrgent || meter?.isUnderPressure === true;
    item.show();

    // Setting it anew would close a tooltip that is being read.
    const json = JSON.stringify([icon, label, tooltip, warns]);
    if (json === shown) return;
    shown = json;
    item.text = `$(${warns && !isUrgent ? "dashboard" : icon}) ${label}`;
    item.tooltip = new vscode.MarkdownString(tooltip);
    item.accessibilityInformation = { label, role: "button" };
    item.backgroundColor = warns
      ? new vscode.ThemeColor("statusBarItem.warningBackground")
      : undefined;
  };
  const timer = setInterval(update, METER_EVERY_MS);
  const stopTimer = new vscode.Disposable(() => clearInterval(timer));
  return vscode.Disposable.from(item, stopTimer, workspace.onDidChange(update));
}
