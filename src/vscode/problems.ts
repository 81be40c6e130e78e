import * as vscode from "vscode";
import type { ConfigView } from "../engine/views/config";
import type { Workspace } from "./workspace";

/** The editor cuts a range off at the end of its line. */
const END_OF_LINE = 10_000;

function diagnosticOf({ line, column, message }: ConfigView["problems"][0]): vscode.Diagnostic {
  const range = new vscode.Range(line - 1, Math.max(column - 1, 0), line - 1, END_OF_LINE);
  const diagnostic = new vscode.Diagnostic(range, message, vscode.DiagnosticSeverity.Error);
  diagnostic.source = "Millwright";
  return diagnostic;
}

/** Keeps the Problems panel in step with the config, the settings, the roles and the workflows. */
export function reportProblems(workspace: Workspace): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection("millwright");
  let shown = "";
  const update = (): void => {
    const all = workspace.projects.flatMap(({ view }) => view.config.problems);
    if (JSON.stringify(all) === shown) return;
    shown = JSON.stringify(all);
    // Projects share the settings file, and each reports its faults.
    const distinct = new Map(all.map((problem) => [JSON.stringify(problem), problem]));
    collection.clear();
    collection.set(
      [...distinct.values()].map((problem) => [
        vscode.Uri.file(problem.file),
        [diagnosticOf(problem)],
      ]),
    );
  };
  return vscode.Disposable.from(collection, workspace.onDidChange(update));
}
