import * as vscode from "vscode";
import { type Completion, yamlFileAt } from "../../engine/api/views/yaml-files";
import type { Workspace } from "../state/workspace";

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
