// From a loose thought to a conversation about it.
import * as vscode from "vscode";
import type { IdeaRef, Project } from "../project";
import { inert } from "../text";
import type { Door } from "./door";
import { begin, showError, steer } from "./outcome";

/** After a refusal it asks again, with what was typed. */
export async function addIdea(door: Door, project: Project, value = ""): Promise<void> {
  const text = await vscode.window.showInputBox({
    title: `Note an Idea for ${inert(project.name)}`,
    placeHolder: "What is on your mind?",
    prompt: "It waits under Ideas, and costs nothing until you open it.",
    value,
    ignoreFocusOut: true,
  });
  if (!text?.trim()) return;
  try {
    steer(door, project, "addIdea", { text });
  } catch (error) {
    void showError(door, error);
    await addIdea(door, project, text);
  }
}

async function pickIdea(
  { workspace }: Door,
  given: Partial<IdeaRef>,
): Promise<IdeaRef | undefined> {
  const { project, idea } = given;
  if (project && idea) return { project, idea };
  const items = workspace.projects
    .flatMap(({ ideas }) => ideas)
    .map((ref) => ({ label: inert(ref.idea.text), description: inert(ref.project.name), ref }));
  if (items.length === 0) return void vscode.window.showInformationMessage("No idea is noted.");
  return (await vscode.window.showQuickPick(items, { placeHolder: "Choose an idea" }))?.ref;
}

export async function openIdea(door: Door, given: Partial<IdeaRef>): Promise<void> {
  const ref = await pickIdea(door, given);
  if (ref) begin(door, ref.project, "openIdea", { idea: ref.idea.id });
}

/** It asks first, since nothing brings the note back. */
export async function dropIdea(door: Door, given: Partial<IdeaRef>): Promise<void> {
  const ref = await pickIdea(door, given);
  if (!ref) return;
  const { id, text, task } = ref.idea;
  const detail = task === null ? undefined : `Its conversation, #${task}, is cancelled with it.`;
  if (
    await vscode.window.showWarningMessage(
      `Drop "${inert(text, 120)}"?`,
      { modal: true, detail },
      "Drop",
    )
  )
    steer(door, ref.project, "dropIdea", { idea: id });
}

export async function offerRefining(project: Project, id: number, advice: string): Promise<void> {
  const text = `#${id} is queued. ${inert(advice)} To refine it is to cancel it, and talk it into a plan.`;
  if ((await vscode.window.showWarningMessage(text, "Refine", "Keep It")) === "Refine")
    await vscode.commands.executeCommand("millwright.refine", project.task(id));
}
