// Offers `millwright mcp` to the editor's chat, once a project of this window is set up.
import * as vscode from "vscode";
import { cliFile } from "../../system/installation";
import type { Project } from "../state/project";
import type { Workspace } from "../state/workspace";

function serverFor({ context: { home, installation }, root }: Project): vscode.McpServerDefinition {
  const server = new vscode.McpStdioServerDefinition(
    "Millwright",
    process.execPath,
    [cliFile(installation), "mcp"],
    { ELECTRON_RUN_AS_NODE: "1", MILLWRIGHT_HOME: home.root },
    installation.id,
  );
  server.cwd = vscode.Uri.file(root);
  return server;
}

export function offerToChat(workspace: Workspace): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  let offered = workspace.projects[0]?.root;
  return vscode.Disposable.from(
    changed,
    workspace.onDidChange(() => {
      if (offered === workspace.projects[0]?.root) return;
      offered = workspace.projects[0]?.root;
      changed.fire();
    }),
    vscode.lm.registerMcpServerDefinitionProvider("millwright", {
      onDidChangeMcpServerDefinitions: changed.event,
      // One server reaches every project, and takes the first as its default.
      provideMcpServerDefinitions: () => workspace.projects.slice(0, 1).map(serverFor),
    }),
  );
}
