// The commands that make Millwright usable outside the editor.
import * as vscode from "vscode";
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
