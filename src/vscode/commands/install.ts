// The commands that make Millwright usable outside the editor.
import * as vscode from "vscode";
import { writeClaudePlugin } from "../../install/claude-plugin";
import { installCommand } from "../../install/launcher";
import { installService } from "../../install/service";
import { inert } from "../state/text";
import type { Uses } from "./services";

const tell = (said: string): void => void vscode.window.showInformationMessage(inert(said, 1000));

export async function installCli({ homes }: Uses<"homes">): Promise<void> {
  tell(installCommand(await homes.contextFor()));
}

export async function installJobService({ homes }: Uses<"homes">): Promise<void> {
  tell(await installService(await homes.contextFor()));
}

/** The commands are typed and not run, since they change the operator's own Claude Code. */
export async function addToClaudeCode({ homes }: Uses<"homes">): Promise<void> {
  const commands = writeClaudePlugin(await homes.contextFor());
  const terminal = vscode.window.createTerminal("Claude Code Plugin");
  terminal.show();
  terminal.sendText(commands.join("; "), false);
  tell(
    "Press Enter in the terminal. Then ask any Claude Code chat to queue its plan with Millwright.",
  );
}
