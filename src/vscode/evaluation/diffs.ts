// An attempt's diff beside the real commit's.
import * as vscode from "vscode";
import * as z from "zod";
import type { Attempt } from "../../core/evaluation/shape";
import { evaluationPatch } from "../../engine/api/views/evaluation";
import type { Project } from "../state/project";
import type { Workspace } from "../state/workspace";

const SCHEME = "millwright-evaluation";

const addressSchema = z.object({
  project: z.string(),
  commit: z.string().regex(/^[\da-f]+$/),
  key: z.string().optional(),
});

export function serveEvaluationDiffs(workspace: Workspace): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    async provideTextDocumentContent(uri) {
      const address = addressSchema.parse(JSON.parse(uri.query));
      const { context, id } = await workspace.projectWithKey(address.project);
      return (await evaluationPatch(context, id, address)) || "It changed nothing.";
    },
  });
}

export async function showBesideReal(
  project: Project,
  { commit, key, model }: Attempt,
): Promise<void> {
  const open = (name: string, viewColumn: vscode.ViewColumn, own?: string): Thenable<unknown> => {
    const query = JSON.stringify({ project: project.key, commit, key: own });
    const path = `/${commit.slice(0, 7)} ${name.replaceAll("/", "-")}.diff`;
    return vscode.window.showTextDocument(vscode.Uri.from({ scheme: SCHEME, path, query }), {
      viewColumn,
      preview: true,
    });
  };
  await open("as committed", vscode.ViewColumn.Active);
  await open(`by ${model}`, vscode.ViewColumn.Beside, key);
}
