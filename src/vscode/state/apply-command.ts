import * as vscode from "vscode";
import { messageOf, Refusal } from "../../core/refusal";
import type { CommandResult } from "../../engine/api/commands/command";
import { type CommandInput, type CommandName, operate } from "../../engine/api/commands/table";
import { firstProblemOf } from "../../engine/api/views/yaml-files";
import type { Log } from "./log";
import { OPEN_PLACE, openPlace } from "./places";
import type { Project } from "./project";
import { inputBox } from "./prompts";
import { inert } from "./text";
import type { Workspace } from "./workspace";

const SHOWN_FOR_MS = 6000;

/** Also refreshes the views, without waiting for the next tick. */
export function showResult({ workspace }: { workspace: Workspace }, said: string): void {
  vscode.window.setStatusBarMessage(inert(said, 100), SHOWN_FOR_MS);
  workspace.refresh();
}

export function applyCommand<Name extends CommandName>(
  services: { workspace: Workspace },
  { context, id }: Project,
  name: Name,
  input: CommandInput<Name>,
): CommandResult {
  const result = operate(context, id, name, input);
  showResult(services, result.said);
  return result;
}

/** A modal question. Undefined if the operator backs out. */
export function askToChoose(
  question: string,
  detail: string | undefined,
  ...answers: string[]
): Thenable<string | undefined> {
  return vscode.window.showWarningMessage(question, { modal: true, detail }, ...answers);
}

function sentence(text: string): string {
  return inert(text).replace(/[^.?!…]$/, "$&.");
}

/** Logs an error and shows it to the operator: its cause, then the next step. */
export async function showError({ log }: { log: Log }, error: unknown): Promise<void> {
  log.error(error);
  const text =
    error instanceof Refusal
      ? `${sentence(error.because)} ${sentence(error.next)}`
      : `Millwright could not do that: ${sentence(messageOf(error))} The log has the details.`;
  // A notification with no button is folded to one line, which would hide the next step.
  const problem = firstProblemOf(error);
  const answer = await vscode.window.showErrorMessage(
    text,
    ...(problem ? [OPEN_PLACE] : []),
    "Show Log",
  );
  if (problem && answer === OPEN_PLACE) await openPlace(problem);
  else if (answer) log.show();
}

/** After a refusal it asks again, with what was typed. */
export async function askUntilValid(
  services: { log: Log },
  box: vscode.InputBoxOptions,
  take: (text: string) => unknown,
): Promise<void> {
  const value = await inputBox({ ...box });
  if (!value?.trim()) return;
  try {
    take(value);
  } catch (error) {
    void showError(services, error);
    await askUntilValid(services, { ...box, value }, take);
  }
}
