import * as vscode from "vscode";

/**
 * The Markdown preview patches a page that is in sight, and loses the patches when its tab is hidden.
 * It would come back as it was first drawn, so a page that has changed is drawn afresh then.
 */
export function keepPreviewsCurrent(scheme: string): vscode.Disposable {
  const patched = new Set<string>();
  return vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document: { uri } }) => {
      if (uri.scheme === scheme) patched.add(uri.toString());
    }),
    vscode.window.tabGroups.onDidChangeTabs(({ opened, changed }) => {
      for (const { input, isActive } of [...opened, ...changed]) {
        const isShown = isActive && input instanceof vscode.TabInputCustom;
        if (isShown && patched.delete(input.uri.toString()))
          void vscode.commands.executeCommand("markdown.preview.refresh");
      }
    }),
  );
}
