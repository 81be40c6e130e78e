import { homedir } from "node:os";
import { posix } from "node:path";
import * as vscode from "vscode";
import type { Line } from "../../engine/line";
import { reportCsv } from "../../engine/views/report";
import { inert } from "../text";
import type { Period } from "./messages";

/** Without it, Excel reads the file in the machine's legacy encoding. */
const BYTE_ORDER_MARK = "\ufeff";

export async function exportCsv(line: Line, period: Period): Promise<void> {
  const name = `millwright-${period === null ? "all-time" : `${period}-days`}.csv`;
  const file = await vscode.window.showSaveDialog({
    // Not the project's folder: the file names the tasks of every project, and might be committed.
    defaultUri: vscode.Uri.joinPath(vscode.Uri.file(homedir()), name),
    filters: { CSV: ["csv"] },
    title: "Export Tasks as CSV",
  });
  if (!file) return;
  await vscode.workspace.fs.writeFile(file, Buffer.from(BYTE_ORDER_MARK + reportCsv(line, period)));
  const receipt = inert(`Exported the tasks to ${posix.basename(file.path)}.`);
  if (await vscode.window.showInformationMessage(receipt, "Open")) {
    await vscode.window.showTextDocument(file);
  }
}
