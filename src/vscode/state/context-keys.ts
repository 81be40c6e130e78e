import * as vscode from "vscode";

const told = new Map<string, string>();

/** Sets `millwright.NAME` for the `when` clauses in package.json, if its value is new. */
export function setContext(name: string, value: boolean | string | string[]): void {
  if (told.get(name) === JSON.stringify(value)) return;
  told.set(name, JSON.stringify(value));
  void vscode.commands.executeCommand("setContext", `millwright.${name}`, value);
}
