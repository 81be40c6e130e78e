import * as vscode from "vscode";
import type { Refusal } from "../core/refusal";
import { inert } from "./text";

const RESTORE = "Restore";

/** Names the file, and offers the way back. */
export async function offerRestore(damage: Refusal, restore: () => Promise<void>): Promise<void> {
  const text = `${damage.because} Restore goes back to its latest sound copy, and keeps the damaged file.`;
  if ((await vscode.window.showErrorMessage(inert(text, 1000), RESTORE)) === RESTORE)
    await restore();
}

export async function reloadAfter(said: string): Promise<void> {
  await vscode.window.showInformationMessage(inert(said, 1000), { modal: true }, "Reload Window");
  await vscode.commands.executeCommand("workbench.action.reloadWindow");
}
