import { sep } from "node:path";
import * as vscode from "vscode";
import { Refusal } from "../../core/refusal";
import {
  appFor,
  appOf,
  claudeFor,
  refuseUnlessClaude,
  worktreeOf,
} from "../../engine/work/take-over/programs";
import { nextSignal } from "../../system/signal";
import { applyCommand } from "../state/apply-command";
import type { TaskRef } from "../state/project";
import { inputBox } from "../state/prompts";
import { inert, taskName } from "../state/text";
import type { WindowContext } from "../state/workspace";
import { confirmed } from "./pickers";
import { inProgress } from "./progress";
import type { Uses } from "./services";

async function readyWorktree(
  { project, task: { id } }: TaskRef,
  signal: AbortSignal,
): Promise<string | undefined> {
  while (!signal.aborted) {
    const worktree = worktreeOf(project.context, id);
    if (worktree) return worktree.path;
    const task = project.task(id)?.task;
    if (task?.topic !== "takenOver") {
      const because = `#${id} moved on before its worktree was ready. ${task?.reason ?? ""}`;
      throw new Refusal(because, task?.next ?? "Take it over again.");
    }
    await nextSignal(project.context.home.signals);
  }
  return undefined;
}

/** Returns the worktree's folder, or undefined if the operator stops waiting for it. */
async function takeWorktree(services: WindowContext, ref: TaskRef): Promise<string | undefined> {
  const { project, task } = ref;
  applyCommand(services, project, "takeOver", { id: task.id });
  const title = `Getting the worktree of #${task.id} ready`;
  const folder = await inProgress(title, (signal) => readyWorktree(ref, signal));
  if (folder === undefined) {
    const text = `#${task.id} is still yours, and its builder has stopped.`;
    void vscode.window
      .showInformationMessage(text, "Hand Back")
      .then((choice) => choice && vscode.commands.executeCommand("millwright.handBack", ref));
  }
  return folder;
}

/** For commands whose titles do not say "take over". It asks before it stops a running task. */
async function takeWorktreeIfAgreed(
  services: WindowContext,
  ref: TaskRef,
): Promise<string | undefined> {
  const { id, group } = ref.task;
  const detail = "Its work stops, with its edits kept, until you hand it back.";
  const isAgreed =
    group !== "running" || (await confirmed(`Take over #${id}?`, detail, "Take Over"));
  return isAgreed ? takeWorktree(services, ref) : undefined;
}

export async function takeOver(services: Uses<"takeOverTerminals">, ref: TaskRef): Promise<void> {
  const { context } = ref.project;
  const open = services.takeOverTerminals.find(ref, "claude");
  if (open) return open.show();
  await refuseUnlessClaude(context, ref.task.id);
  if (await takeWorktree(services, ref))
    services.takeOverTerminals.open(ref, "claude", await claudeFor(context, ref.task.id));
}

export async function openWorktree(services: WindowContext, ref: TaskRef): Promise<void> {
  const folder = await takeWorktreeIfAgreed(services, ref);
  if (folder === undefined) return;
  const options = { forceNewWindow: true, noRecentEntry: true };
  await vscode.commands.executeCommand("vscode.openFolder", vscode.Uri.file(folder), options);
}

export async function runApp(services: Uses<"takeOverTerminals">, ref: TaskRef): Promise<void> {
  const { project, task } = ref;
  appOf(project.context, task.id);
  if (!(await takeWorktreeIfAgreed(services, ref))) return;
  services.takeOverTerminals.find(ref, "app")?.dispose();
  const app = await appFor(project.context, task.id);
  services.takeOverTerminals.open(ref, "app", app);
  const address = `http://localhost:${app.port}`;
  const text = `The app of #${task.id} is starting on ${address}. Hand the task back when you have seen it.`;
  if (await vscode.window.showInformationMessage(text, "Open in Browser"))
    await vscode.env.openExternal(vscode.Uri.parse(address));
}

export async function handBack(services: WindowContext, { project, task }: TaskRef): Promise<void> {
  const summary = await inputBox({
    title: inert(taskName(task), 80),
    placeHolder: "What did you change?",
    prompt:
      "It goes to the reviewer and into the commit, and may be empty. Only saved files count.",
  });
  if (summary === undefined) return;
  const folder = worktreeOf(project.context, task.id)?.path;
  for (const document of vscode.workspace.textDocuments)
    if (folder && document.isDirty && document.fileName.startsWith(folder + sep))
      await document.save();
  const input = { id: task.id, summary: summary.trim() || undefined };
  applyCommand(services, project, "handBack", input);
}
