// The editor's list and text box, kept open until they are answered or dismissed with Escape. A page takes the
// focus back a moment after the palette closes, which would otherwise close the first question of a command.
import * as vscode from "vscode";

type Options = Omit<vscode.QuickPickOptions, "canPickMany">;

export function pickOne<T extends vscode.QuickPickItem>(
  items: readonly T[] | Thenable<readonly T[]>,
  options: Options,
): Thenable<T | undefined> {
  return vscode.window.showQuickPick(items, { ...options, ignoreFocusOut: true });
}

export function pickMany<T extends vscode.QuickPickItem>(
  items: readonly T[],
  options: Options,
): Thenable<T[] | undefined> {
  return vscode.window.showQuickPick(items, {
    ...options,
    canPickMany: true,
    ignoreFocusOut: true,
  });
}

export function inputBox(options: vscode.InputBoxOptions): Thenable<string | undefined> {
  return vscode.window.showInputBox({ ...options, ignoreFocusOut: true });
}
