import * as vscode from "vscode";
import { applyAndOpen } from "../discussion/tabs";
import { applyCommand, askUntilValid } from "../state/apply-command";
import type { DebtRef, IdeaRef, Project } from "../state/project";
import { inert } from "../state/text";
import type { WindowContext } from "../state/workspace";
import { confirmed, pickRef } from "./pickers";
import type { Uses } from "./services";

export function addIdea(services: WindowContext, project: Project): Promise<void> {
  const box = {
    title: `Note an Idea for ${inert(project.name)}`,
    placeHolder: "What is on your mind?",
    prompt: "It waits under Ideas, and costs nothing until you open it.",
  };
  return askUntilValid(services, box, (text) =>
    applyCommand(services, project, "addIdea", { text }),
  );
}

async function pickIdea(
  { workspace }: WindowContext,
  { project, idea }: Partial<IdeaRef>,
): Promise<IdeaRef | undefined> {
  if (project && idea) return { project, idea };
  const all = workspace.projects.flatMap(({ ideas }) => ideas);
  return pickRef("idea", all, (ref) => ref.idea.text);
}

export async function openIdea(
  services: Uses<"discussions">,
  given: Partial<IdeaRef>,
): Promise<void> {
  const ref = await pickIdea(services, given);
  if (ref) applyAndOpen(services, ref.project, "openIdea", { idea: ref.idea.id });
}

export async function queueIdea(services: WindowContext, given: Partial<IdeaRef>): Promise<void> {
  const ref = await pickIdea(services, given);
  if (ref) applyCommand(services, ref.project, "queueIdea", { idea: ref.idea.id });
}

/** Asks first, since a dropped idea cannot be restored. */
export async function dropIdea(services: WindowContext, given: Partial<IdeaRef>): Promise<void> {
  const ref = await pickIdea(services, given);
  if (!ref) return;
  const { id, text, task } = ref.idea;
  const detail = task === null ? undefined : `Its task, #${task}, is cancelled with it.`;
  if (await confirmed(`Drop "${inert(text, 120)}"?`, detail, "Drop"))
    applyCommand(services, ref.project, "dropIdea", { idea: id });
}

const TALK = "Talk It Over";

export async function offerRefining(project: Project, id: number, advice: string): Promise<void> {
  const text = `#${id} is queued. ${inert(advice)} Talking it over cancels it, and ends in a plan.`;
  if ((await vscode.window.showWarningMessage(text, TALK, "Keep It")) === TALK)
    await vscode.commands.executeCommand("millwright.refine", project.task(id));
}

export async function settleDebt(
  services: WindowContext,
  name: "queueDebt" | "dropDebt",
  { project, debt }: Partial<DebtRef>,
): Promise<void> {
  const open = services.workspace.projects.flatMap(({ debts }) => debts);
  const ref =
    project && debt
      ? { project, debt }
      : await pickRef("thing left to fix", open, (one) => one.debt.text);
  if (ref) applyCommand(services, ref.project, name, { debt: ref.debt.id });
}
