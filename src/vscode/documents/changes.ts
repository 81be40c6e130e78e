// A task's change in the editor's own multi-file diff.
import { join } from "node:path";
import * as vscode from "vscode";
import * as z from "zod";
import { Refusal } from "../../core/refusal";
import { changesOf, fileAt } from "../../engine/views/changes";
import type { TaskName } from "../project";
import { inert, taskName } from "../text";
import type { Workspace } from "../workspace";

const SCHEME = "millwright-change";

const address = z.object({ project: z.string(), commit: z.string().regex(/^[\da-f]+\^?$/) });

export function serveChangedFiles(workspace: Workspace): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    async provideTextDocumentContent(uri) {
      const { project, commit } = address.parse(JSON.parse(uri.query));
      const { line, id } = await workspace.projectWithKey(project);
      const text = await fileAt(line, id, commit, uri.path.slice(1));
      return text.includes("\0") ? `A binary file, as of ${commit}.` : text;
    },
  });
}

export async function showChanges({ project, task }: TaskName): Promise<void> {
  const changes = await changesOf(project.line, task.id);
  if (!changes || changes.files.length === 0) {
    throw new Refusal(`#${task.id} has changed nothing yet.`, "Look again after its next round.");
  }
  const at = (commit: string, path: string): vscode.Uri => {
    const query = JSON.stringify({ project: project.key, commit });
    return vscode.Uri.from({ scheme: SCHEME, path: `/${path}`, query });
  };
  const files = changes.files.map(({ path, status }) => [
    vscode.Uri.file(join(project.root, path)),
    status === "added" ? undefined : at(changes.before, path),
    status === "deleted" ? undefined : at(changes.after, path),
  ]);
  await vscode.commands.executeCommand("vscode.changes", inert(taskName(task), 60), files);
}
