import * as vscode from "vscode";
import type { Problem } from "../../engine/api/views/yaml-files";

export const OPEN_PLACE = "Open Config";

export async function openPlace({ file, line, column }: Omit<Problem, "message">): Promise<void> {
  const cursor = new vscode.Position(line - 1, Math.max(column - 1, 0));
  const selection = new vscode.Range(cursor, cursor);
  await vscode.window.showTextDocument(vscode.Uri.file(file), { selection });
}
