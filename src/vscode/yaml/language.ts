// Diagnostics and completion for Millwright's YAML files.
import * as vscode from "vscode";
import {
  type Completion,
  type Problem,
  type YamlFile,
  yamlFileAt,
} from "../../engine/api/views/yaml-files";
import type { Workspace } from "../state/workspace";

/** The editor cuts a range off at the end of its line. */
const END_OF_LINE = 10_000;

function diagnosticOf({ line, column, message }: Problem): vscode.Diagnostic {
  const range = new vscode.Range(line - 1, Math.max(column - 1, 0), line - 1, END_OF_LINE);
  const diagnostic = new vscode.Diagnostic(range, message, vscode.DiagnosticSeverity.Error);
  diagnostic.source = "Millwright";
  return diagnostic;
}

function fileOf({ projects }: Workspace, { uri }: vscode.TextDocument): YamlFile | undefined {
  return uri.scheme === "file" ? yamlFileAt(projects, uri.fsPath) : undefined;
}

/** Unsaved files are validated from their tabs. For the rest, the engine's result is used. */
function problemsOf(workspace: Workspace): Problem[] {
  const unsaved = vscode.workspace.textDocuments.filter(
    (one) => one.isDirty && fileOf(workspace, one),
  );
  const saved = workspace.projects
    .flatMap(({ view }) => view.config.problems)
    .filter(({ file }) => !unsaved.some(({ uri }) => uri.fsPath === vscode.Uri.file(file).fsPath));
  return [
    ...saved,
    ...unsaved.flatMap((one) => fileOf(workspace, one)?.problemsIn(one.getText()) ?? []),
  ];
}

/** Keeps the Problems panel in step with the config, the settings, the roles and the workflows. */
export function reportProblems(workspace: Workspace): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection("millwright");
  let shown = "";
  const update = (): void => {
    const all = problemsOf(workspace);
    if (JSON.stringify(all) === shown) return;
    shown = JSON.stringify(all);
    // Deduplicate, since every project reports the errors of the shared settings file.
    const distinct = new Map(all.map((problem) => [JSON.stringify(problem), problem]));
    collection.clear();
    collection.set(
      [...distinct.values()].map((problem) => [
        vscode.Uri.file(problem.file),
        [diagnosticOf(problem)],
      ]),
    );
  };
  const updateFor = (one: vscode.TextDocument): void => fileOf(workspace, one) && update();
  return vscode.Disposable.from(
    collection,
    workspace.onDidChange(update),
    vscode.workspace.onDidChangeTextDocument(({ document }) => updateFor(document)),
    vscode.workspace.onDidCloseTextDocument(updateFor),
  );
}

function itemOf({ text, isKey, fallback }: Completion): vscode.CompletionItem {
  const { Property, EnumMember } = vscode.CompletionItemKind;
  const label = { label: text, description: fallback && `default ${fallback}` };
  const item = new vscode.CompletionItem(label, isKey ? Property : EnumMember);
  item.insertText = isKey ? `${text}: ` : text;
  return item;
}

export function completeYaml(workspace: Workspace): vscode.Disposable {
  return vscode.languages.registerCompletionItemProvider(
    { scheme: "file", language: "yaml" },
    {
      provideCompletionItems(document, position) {
        const file = yamlFileAt(workspace.projects, document.fileName);
        const before = document.getText(new vscode.Range(new vscode.Position(0, 0), position));
        return file?.completionsAfter(before).map(itemOf);
      },
    },
  );
}
