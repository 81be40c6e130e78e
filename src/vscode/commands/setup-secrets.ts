// Puts a secret for set-up in the editor's secret storage.
import * as vscode from "vscode";
import { storedSecretName, VARIABLE_NAME } from "../../core/decisions/grants";
import { missingSetupSecrets } from "../../engine/api/views/config";
import { grantTo } from "../../engine/worktrees/denials";
import type { Homes } from "../state/homes";
import type { Project } from "../state/project";
import { inert } from "../state/text";
import type { Uses } from "./services";

/** False if the operator backs out. */
export async function askSetupSecret(homes: Homes, root: string, name: string): Promise<boolean> {
  const value = await vscode.window.showInputBox({
    title: inert(`The Value of ${name}`),
    prompt: "It goes to the editor's secret storage, and only this project's set-up gets it.",
    password: true,
    ignoreFocusOut: true,
  });
  if (!value?.trim()) return false;
  await homes.keys.set(storedSecretName(root, name), value.trim());
  return true;
}

export async function storeSetupSecret(
  { homes }: Uses<"homes">,
  { context, id }: Project,
): Promise<void> {
  const name = await vscode.window.showInputBox({
    title: "Store a Secret for Set-up",
    prompt: "The variable that set-up reads it from, such as NPM_TOKEN.",
    value: missingSetupSecrets(context, id)[0],
    ignoreFocusOut: true,
    validateInput: (text) =>
      VARIABLE_NAME.test(text.trim()) ? undefined : "Use letters, digits and _.",
  });
  const project = context.store.projects.get(id);
  if (!name || !(await askSetupSecret(homes, project.root, name.trim()))) return;
  // Writing the settings also wakes the tasks that wait for it.
  grantTo(context, project, { setupSecrets: [name.trim()] });
  void vscode.window.showInformationMessage(inert(`Set-up now gets ${name.trim()}.`));
}
