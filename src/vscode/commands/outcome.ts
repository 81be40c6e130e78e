// How a command tells the operator what came of it.
import * as vscode from "vscode";
import { messageOf, Refusal } from "../../core/refusal";
import type { Receipt } from "../../engine/operator/command";
import { type CommandInput, type CommandName, operate } from "../../engine/operator/operator";
import type { Project } from "../project";
import { inert } from "../text";
import type { Door } from "./door";

const RECEIPT_MS = 6000;

/** It shows the command's effect too, without waiting for the next beat. */
export function showReceipt({ workspace }: Pick<Door, "workspace">, said: string): void {
  vscode.window.setStatusBarMessage(inert(said, 100), RECEIPT_MS);
  workspace.refresh();
}

/** Applies an operator's command. */
export function steer<Name extends CommandName>(
  door: Pick<Door, "workspace">,
  { line, id }: Project,
  name: Name,
  input: CommandInput<Name>,
): Receipt {
  const receipt = operate(line, id, name, input);
  showReceipt(door, receipt.said);
  return receipt;
}

/** Applies a command that starts a task, and opens the task's proceedings if it has any. */
export function begin<Name extends CommandName>(
  door: Pick<Door, "workspace" | "proceedings">,
  project: Project,
  name: Name,
  input: CommandInput<Name>,
): Receipt {
  const receipt = steer(door, project, name, input);
  const { taskId } = receipt;
  if (taskId && project.hasProceedings(taskId)) door.proceedings.show(project, taskId);
  return receipt;
}

function sentence(text: string): string {
  return inert(text).replace(/[^.?!…]$/, "$&.");
}

/** The one place where an error meets the operator: its cause, then the next step. */
export async function showError({ log }: Pick<Door, "log">, error: unknown): Promise<void> {
  log.fault(error);
  const text =
    error instanceof Refusal
      ? `${sentence(error.because)} ${sentence(error.next)}`
      : `Millwright could not do that: ${sentence(messageOf(error))} The log has the details.`;
  // A notification with no button is folded to one line, which would hide the next step.
  if (await vscode.window.showErrorMessage(text, "Show Log")) log.show();
}

/** After a refusal it asks again, with what was typed. */
export async function askUntilTaken(
  door: Pick<Door, "log">,
  box: vscode.InputBoxOptions,
  take: (text: string) => unknown,
): Promise<void> {
  const value = await vscode.window.showInputBox({ ...box, ignoreFocusOut: true });
  if (!value?.trim()) return;
  try {
    take(value);
  } catch (error) {
    void showError(door, error);
    await askUntilTaken(door, { ...box, value }, take);
  }
}
