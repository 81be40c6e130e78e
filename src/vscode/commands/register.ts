// Registers the manifest's commands. It leaves their table alone until one is run, so none is loaded.
import * as vscode from "vscode";
import { showError } from "../state/apply-command";
import type { Services } from "./services";
import { runCommand } from "./table";

export function registerCommands(
  services: Services,
  { packageJSON }: vscode.Extension<unknown>,
): vscode.Disposable {
  const contributed: { command: string }[] = packageJSON.contributes.commands;
  const registrations = contributed.map(({ command }) =>
    vscode.commands.registerCommand(command, async (...values: unknown[]) => {
      const name = command.replace("millwright.", "");
      try {
        if (services.trees.isRepeat(name, values[0])) return;
        await runCommand(services, name, values);
      } catch (error) {
        void showError(services, error);
      }
    }),
  );
  return vscode.Disposable.from(...registrations);
}
