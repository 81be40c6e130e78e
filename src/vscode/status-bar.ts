import * as vscode from "vscode";
import type { Group } from "../engine/views/queue";
import { QUITTING_STOPS_THE_QUEUE } from "./text";
import type { Workspace } from "./workspace";

type Status = { icon: string; parts: string[]; isUrgent: boolean };

function statusOf({ projects, tasks, refusal }: Workspace): Status {
  if (refusal) return { icon: "error", parts: ["stopped"], isUrgent: true };
  const count = (group: Group): number => tasks.filter(({ task }) => task.group === group).length;
  const [needsYou, running, queued] = [count("needsYou"), count("running"), count("queued")];
  const isPaused = projects.some(({ view }) => view.queue.paused);
  const isBroken = projects.some(({ view }) => view.config.problems.length > 0);
  const parts = [
    isBroken && "config error",
    needsYou > 0 && `${needsYou} ${needsYou === 1 ? "needs" : "need"} you`,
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
  item.tooltip = `Show the queue.\n${QUITTING_STOPS_THE_QUEUE}`;

  const update = (): void => {
    if (workspace.projects.length === 0 && !workspace.refusal) return item.hide();
    const { icon, parts, isUrgent } = statusOf(workspace);
    const label = parts.length > 0 ? `Millwright: ${parts.join(", ")}` : "Millwright";
    item.text = `$(${icon}) ${label}`;
    item.accessibilityInformation = { label, role: "button" };
    item.backgroundColor = isUrgent
      ? new vscode.ThemeColor("statusBarItem.warningBackground")
      : undefined;
    item.show();
  };
  return vscode.Disposable.from(item, workspace.onDidChange(update));
}
