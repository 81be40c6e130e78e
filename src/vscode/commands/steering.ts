// The commands that ask something before they change a task.
import * as vscode from "vscode";
import { costText } from "../../core/cost";
import { Refusal } from "../../core/refusal";
import { sizes } from "../../core/sizing";
import type { TaskRef } from "../project";
import { allows } from "../queue/actions";
import { inert, taskName } from "../text";
import { askDependencies, askPriority } from "./choices";
import type { Door } from "./door";
import { showError, steer } from "./outcome";

/** After a refusal it asks again, with what was typed. */
export async function say(door: Door, ref: TaskRef, value = ""): Promise<void> {
  const { project, task } = ref;
  const text = await vscode.window.showInputBox({
    title: inert(taskName(task), 80),
    placeHolder: allows(ref, "showProceedings") ? "Your message" : "A message for the builder",
    prompt: task.group === "needsYou" ? inert(task.reason ?? "", 300) : undefined,
    value,
    ignoreFocusOut: true,
  });
  if (!text?.trim()) return;
  try {
    steer(door, project, "say", { id: task.id, text });
  } catch (error) {
    void showError(door, error);
    await say(door, ref, text);
  }
}

/** It answers the ballot that the operator saw. If a newer one has replaced it, the engine refuses. */
export function vote(door: Door, { project, task }: TaskRef, option: "approve" | "reject"): void {
  if (task.ballot?.topic !== "landing") {
    throw new Refusal(`#${task.id} is not held for approval.`, "Choose a task that is.");
  }
  steer(door, project, "vote", { ballot: task.ballot.id, option });
}

export function submitAmendment(door: Door): Promise<void> {
  return door.amendments.submit(door.workspace.projects, ({ project, id, contract }) =>
    steer(door, project, "amend", { id, ...contract }),
  );
}

export function moveToFront(door: Door, { project, task }: TaskRef): void {
  const others = project.view.queue.items.filter(
    ({ id, group }) => id !== task.id && group !== "done",
  );
  const priority = Math.max(task.priority, ...others.map((other) => other.priority + 1));
  steer(door, project, "prioritise", { id: task.id, priority });
}

export async function setPriority(door: Door, { project, task }: TaskRef): Promise<void> {
  const priority = await askPriority(task.priority);
  if (priority !== undefined) steer(door, project, "prioritise", { id: task.id, priority });
}

export async function setDependencies(door: Door, { project, task }: TaskRef): Promise<void> {
  const after = await askDependencies(project, task);
  if (after) steer(door, project, "depend", { id: task.id, after });
}

const sizeDetails = {
  small: "The cheap model, at low effort",
  medium: "The middle model, or its relief under quota pressure",
  large: "The strongest model. It waits rather than take a lesser one",
};

export async function setSize(door: Door, { project, task }: TaskRef): Promise<void> {
  const items = sizes.map((size) => ({ label: size, description: sizeDetails[size] }));
  const placeHolder = inert(`#${task.id} is ${task.size}. ${task.sizeReason}`, 120);
  const chosen = await vscode.window.showQuickPick(items, { title: "Size", placeHolder });
  if (chosen) steer(door, project, "resize", { id: task.id, size: chosen.label });
}

export async function setBudget(door: Door, { project, task }: TaskRef): Promise<void> {
  const answer = await vscode.window.showInputBox({
    title: inert(taskName(task), 80),
    placeHolder: "Dollars that it may spend in all",
    prompt: `So far: ${costText(task.cost)}.`,
    validateInput: (text) =>
      /^\s*\$?\d+(\.\d+)?\s*$/.test(text) ? undefined : "Type an amount, such as 25.",
  });
  if (answer) steer(door, project, "budget", { id: task.id, usd: Number(answer.replace("$", "")) });
}
