import * as vscode from "vscode";

const told = new Map<string, boolean | string>();

/** Sets `millwright.NAME` for the `when` clauses in package.json, if its value is new. */
export function setContext(name: string, value: boolean | string): void {
  if (told.get(name) === value) return;
  told.set(name, value);
  void vscode.commands.executeCommand("setContext", `millwright.${name}`, value);
}
