// The commands that open something and change no task.
import { existsSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import * as vscode from "vscode";
import { Refusal } from "../../core/refusal";
import { createDemo, WATCHING_PACE_MS } from "../../demo/demo";
import { sessionsOf } from "../../engine/api/views/activity";
import { diagnose } from "../../engine/api/views/doctor";
import { defaultHomeRoot } from "../../system/home";
import { doctorPage } from "../documents/report-pages";
import { allows } from "../queue/actions";
import { openPlace } from "../state/places";
import type { BallotRef, Project, TaskRef } from "../state/project";
import { inert } from "../state/text";
import { pickFolder, pickUnlessAlone } from "./pickers";
import { unlessCancelled } from "./progress";
import type { Uses } from "./services";

const FIRST_SETTINGS = `# Millwright's settings for this machine. Every key is optional.

# How many tasks run at once, over all projects.
concurrency: 3
`;

/** Shows the task's running session (an agent, set-up or a check), or asks which one to replay. */
export async function showTerminal(
  { terminals }: Uses<"terminals">,
  { project, task }: TaskRef,
): Promise<void> {
  const items = sessionsOf(project.context, task.id)
    .map((session) => ({
      label: inert(session.activity),
      description: inert(session.model ?? ""),
      session: { ...session, taskId: task.id },
    }))
    .toReversed();
  if (items.length === 0)
    throw new Refusal(`Nothing has run for #${task.id} yet.`, "Look again in a moment.");
  const chosen =
    items.find(({ session }) => session.isOpen) ??
    (await pickUnlessAlone(items, "Choose a session to replay"));
  if (chosen) terminals.show(project, chosen.session, false);
}

/** Focuses the given ballot, or the one that the given task waits on. */
export function showBallots(
  { ballots }: Uses<"ballots">,
  given: Partial<TaskRef & BallotRef>,
): void {
  const { project, task, ballot = task?.ballot } = given;
  ballots.show(project && ballot ? { project, ballot: ballot.id } : undefined);
}

/** Once the task has changes and no pending choice, the changes matter more than the discussion. */
function isInDiscussion(ref: TaskRef): boolean {
  const isBuilding = allows(ref, "showChanges") && ref.task.choices.length === 0;
  return allows(ref, "showProceedings") && !isBuilding;
}

/** What a click on a row opens: discussion, the live agent, its ballot, its change, or its page. */
export async function openTask(
  services: Uses<"ballots" | "diffs" | "discussions" | "pages" | "terminals">,
  ref: TaskRef,
): Promise<void> {
  const { terminals, pages, discussions } = services;
  const { project, task } = ref;
  const agent = project.view.agents.find(({ taskId }) => taskId === task.id);
  if (isInDiscussion(ref)) discussions.show(project, task.id);
  else if (agent) terminals.show(project, agent, true);
  else if (task.ballot && task.ballot.topic !== "landing") showBallots(services, ref);
  else if (task.ballot || task.commit !== null) await services.diffs.show(ref);
  else pages.show(ref, true);
}

/** At the line that stops the task, or else at the config's first error. */
export async function openConfig(
  { view: { config } }: Project,
  task?: TaskRef["task"],
): Promise<void> {
  const place = task?.place ?? config.problems.find(({ file }) => file === config.configFile);
  if (place) await openPlace(place);
  else if (config.isSetUp) await vscode.window.showTextDocument(vscode.Uri.file(config.configFile));
  else await vscode.commands.executeCommand("millwright.setUp");
}

/** A file that you have deleted cannot be opened, so Source Control shows it instead. */
export async function showClash({ task: { clash = "" } }: TaskRef): Promise<void> {
  if (statSync(clash, { throwIfNoEntry: false })?.isFile())
    await vscode.commands.executeCommand("vscode.open", vscode.Uri.file(clash));
  else await vscode.commands.executeCommand("workbench.view.scm");
}

export async function openSettings({ homes, workspace }: Uses<"homes">): Promise<void> {
  const { settingsFile } = (await homes.contextFor(workspace.projects[0]?.root)).home;
  if (!existsSync(settingsFile)) writeFileSync(settingsFile, FIRST_SETTINGS, { flag: "wx" });
  await vscode.window.showTextDocument(vscode.Uri.file(settingsFile));
}

export async function openManual({ homes }: Uses<"homes">): Promise<void> {
  const contents = join(homes.installation.dist, "..", "docs", "README.md");
  await vscode.commands.executeCommand("markdown.showPreview", vscode.Uri.file(contents));
}

export async function doctor({ homes, reports }: Uses<"homes" | "reports">): Promise<void> {
  const hasFolder = Boolean(vscode.workspace.workspaceFolders?.length);
  const folder = hasFolder ? (await pickFolder())?.uri.fsPath : homedir();
  if (folder === undefined) return;
  const findings = await unlessCancelled("Checking Millwright's set-up", async () =>
    diagnose(await homes.contextFor(folder), folder),
  );
  if (findings) await reports.show("Millwright Doctor", { doctor: folder }, doctorPage(findings));
}

export async function demo({ homes }: Uses<"homes">): Promise<void> {
  const made = await createDemo(defaultHomeRoot(), homes.installation, WATCHING_PACE_MS);
  // A window with a project in it may be running the operator's real queue.
  const forceNewWindow = Boolean(vscode.workspace.workspaceFolders?.length);
  await vscode.commands.executeCommand("vscode.openFolder", vscode.Uri.file(made.projectFolder), {
    forceNewWindow,
    forceReuseWindow: !forceNewWindow,
    noRecentEntry: true,
  });
}
