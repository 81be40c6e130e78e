import * as vscode from "vscode";
import type { Refusal } from "../core/refusal";
import { inert } from "./text";

const RESTORE = "Restore";
const RELOAD = "Reload Window";

/** Names the file, and offers the way back. */
export async function offerRestore(damage: Refusal, restore: () => Promise<string>): Promise<void> {
  const text = `${damage.because} Restore goes back to its latest sound copy, and keeps the damaged file.`;
  if ((await vscode.window.showErrorMessage(inert(text, 1000), RESTORE)) !== RESTORE) return;
  const said = await restore();
  // Every view of this window was drawn from the old store.
  await vscode.window.showInformationMessage(inert(said, 1000), { modal: true }, RELOAD);
  await vscode.commands.executeCommand("workbench.action.reloadWindow");
}
