import * as vscode from "vscode";
import { sections } from "../../core/markdown";
import { unlessRefused } from "../../core/refusal";
import type { Group } from "../../engine/api/views/queue";
import { quotaOf } from "../../engine/api/views/quota";
import { readMeter } from "./meter";
import { ballotCounts, literal, QUITTING_STOPS_THE_QUEUE } from "../state/text";
import type { Workspace } from "../state/workspace";

/** Readings and the time to a reset change while the queue looks the same. */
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
    const tooltip = sections(meter?.tooltip ?? "", literal(QUITTING_STOPS_THE_QUEUE));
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
