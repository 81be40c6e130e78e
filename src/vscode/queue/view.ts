// The Queue view around its rows: the badge, the banner, and which welcome text it shows.
import * as vscode from "vscode";
import { DamagedStore } from "../../core/refusal";
import { setContext } from "../state/context-keys";
import { ballotCounts } from "../state/text";
import type { Workspace } from "../state/workspace";
import { dragging } from "./dragging";
import { type QueueParts, queueTree } from "./tree";

/** Each has its text under `viewsWelcome` in package.json. */
function welcomeOf({ refusal, projects, folderStatuses }: Workspace): string {
  if (refusal) return refusal instanceof DamagedStore ? "storeDamaged" : "storeRefused";
  if (projects.some(({ view }) => view.config.problems.length > 0)) return "configError";
  if (projects.some(({ view }) => view.config.isSetUp)) return "empty";
  if (projects.length > 0 || folderStatuses.includes("notSetUp")) return "notSetUp";
  if (folderStatuses.includes("setUp")) return "fault";
  if (folderStatuses.includes("noCommits")) return "noCommits";
  return folderStatuses.length > 0 ? "noRepository" : "noFolder";
}

/** With several projects their rows show this. With no rows a banner would hide the welcome. */
function bannerOf({ projects: [project, another] }: Workspace): string | undefined {
  if (!project || another || project.tasks.length === 0) return undefined;
  const { config, queue } = project.view;
  if (config.problems.length > 0) return "The config has an error. See the Problems panel.";
  if (queue.paused) return "Paused. Nothing new starts or lands.";
  return project.isDemo ? "Demo: the agents are scripts. Git and the checks are real." : undefined;
}

/** A ballot counts once, however many tasks wait on it. */
function badgeOf({ tasks, ballots }: Workspace): vscode.ViewBadge | undefined {
  const stopped = tasks.filter(({ task }) => task.group === "needsYou" && !task.ballot).length;
  const parts = [
    stopped > 0 && (stopped === 1 ? "1 task needs you" : `${stopped} tasks need you`),
    ballots.length > 0 && `Ballots: ${ballotCounts(ballots).join(", ")}`,
  ];
  const value = stopped + ballots.length;
  return value > 0 ? { value, tooltip: parts.filter(Boolean).join(". ") } : undefined;
}

export function showQueue(services: QueueParts): vscode.Disposable {
  const { workspace, filter } = services;
  const view = vscode.window.createTreeView("millwright.queue", {
    treeDataProvider: queueTree(services),
    canSelectMany: true,
    dragAndDropController: dragging(services),
  });

  let hasShownDemo = false;
  const update = (): void => {
    const { projects } = workspace;
    const paused = projects.filter((project) => project.view.queue.paused).length;
    view.badge = badgeOf(workspace);
    view.description = paused > 0 && paused === projects.length ? "Paused" : undefined;
    const message = filter.text ? `Only tasks that match: ${filter.text}` : bannerOf(workspace);
    // Setting the message delays the next refresh of the rows, so it is set only if it changed.
    if (view.message !== message) view.message = message;
    setContext("isFiltered", filter.text !== "");
    setContext("hasTask", workspace.tasks.length > 0);
    setContext(
      "hasIdeas",
      projects.some((project) => project.view.ideas.length > 0),
    );
    setContext("welcome", welcomeOf(workspace));
    setContext("hasProject", projects.length > 0);
    setContext("canPause", paused < projects.length);
    setContext("canResume", paused > 0);

    if (hasShownDemo || !projects.some(({ isDemo }) => isDemo)) return;
    hasShownDemo = true;
    void vscode.commands.executeCommand("millwright.queue.focus");
  };

  return vscode.Disposable.from(
    view,
    workspace.onDidChange(update),
    filter.onDidChange(update),
    view.onDidChangeVisibility(({ visible }) => visible && workspace.scan()),
  );
}
