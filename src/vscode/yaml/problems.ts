import * as vscode from "vscode";
import { ConfigError, parseYaml, type Problem } from "../../config/yaml-file";
import type { Workspace } from "../workspace";
import { schemaOf } from "./schemas";

/** The editor cuts a range off at the end of its line. */
const END_OF_LINE = 10_000;

function diagnosticOf({ line, column, message }: Problem): vscode.Diagnostic {
  const range = new vscode.Range(line - 1, Math.max(column - 1, 0), line - 1, END_OF_LINE);
  const diagnostic = new vscode.Diagnostic(range, message, vscode.DiagnosticSeverity.Error);
  diagnostic.source = "Millwright";
  return diagnostic;
}

function typedProblems(workspace: Workspace, document: vscode.TextDocument): Problem[] {
  const schema = schemaOf(workspace, document.uri);
  try {
    if (schema) parseYaml(document.uri.fsPath, document.getText(), schema);
    return [];
  } catch (error) {
    if (error instanceof ConfigError) return error.problems;
    throw error;
  }
}

/** An unsaved file is judged as it stands in its tab, and every other as the engine read it. */
function problemsOf(workspace: Workspace): Problem[] {
  const unsaved = vscode.workspace.textDocuments.filter(
    ({ isDirty, uri }) => isDirty && schemaOf(workspace, uri),
  );
  const saved = workspace.projects
    .flatMap(({ view }) => view.config.problems)
    .filter(({ file }) => !unsaved.some(({ uri }) => uri.fsPath === vscode.Uri.file(file).fsPath));
  return [...saved, ...unsaved.flatMap((document) => typedProblems(workspace, document))];
}

/** Keeps the Problems panel in step with the config, the settings, the roles and the workflows. */
export function reportProblems(workspace: Workspace): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection("millwright");
  let shown = "";
  const update = (): void => {
    const all = problemsOf(workspace);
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
  const updateFor = ({ uri }: vscode.TextDocument): void => schemaOf(workspace, uri) && update();
  return vscode.Disposable.from(
    collection,
    workspace.onDidChange(update),
    vscode.workspace.onDidChangeTextDocument(({ document }) => updateFor(document)),
    vscode.workspace.onDidCloseTextDocument(updateFor),
  );
}
