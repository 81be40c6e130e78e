// A task's change in the editor's own multi-file diff.
import { join } from "node:path";
import * as vscode from "vscode";
import * as z from "zod";
import { fileAt, type TaskChanges } from "../../engine/api/views/changes";
import { closeTabs } from "../panels/panel";
import type { TaskName } from "../state/project";
import { inert, taskName } from "../state/text";
import type { Workspace } from "../state/workspace";

const SCHEME = "millwright-change";

const address = z.object({ project: z.string(), commit: z.string().regex(/^[\da-f]+\^?$/) });
const placeSchema = address.extend({
  task: z.number(),
  side: z.enum(["before", "after"]),
  /** Whether this side gets the annotations: "after", or "before" for a deleted file. */
  isLast: z.boolean(),
  /** The key of the whole change, unless that had landed when it was opened. */
  patch: z.string().optional(),
});

type Place = z.infer<typeof placeSchema>;

/** Undefined unless this is one side of a file in a task's diff. */
export function changedFileAt(uri: vscode.Uri): (Place & { path: string }) | undefined {
  const place = uri.scheme === SCHEME ? placeSchema.safeParse(JSON.parse(uri.query)) : undefined;
  return place?.data && { ...place.data, path: uri.path.slice(1) };
}

/** Awaits `annotate`, since the editor may draw a thread twice if it is added during loading. */
export function serveChangedFiles(
  workspace: Workspace,
  annotate: (uri: vscode.Uri, text: string) => Promise<void>,
): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    async provideTextDocumentContent(uri) {
      const { project, commit } = address.parse(JSON.parse(uri.query));
      const { context, id } = await workspace.projectWithKey(project);
      const stored = await fileAt(context, id, commit, uri.path.slice(1));
      const text = stored.includes("\0") ? `A binary file, as of ${commit}.` : stored;
      await annotate(uri, text);
      return text;
    },
  });
}

const titleOf = ({ task }: TaskName): string => inert(taskName(task), 60);

/** Matches tabs by label prefix. The editor exposes only the label, and appends a file count. */
export async function closeDiffs(ref: TaskName): Promise<void> {
  const isOwn = ({ input, label }: vscode.Tab): boolean =>
    input instanceof Object && "textDiffs" in input && label.startsWith(titleOf(ref));
  await closeTabs(isOwn);
}

export async function openDiff(ref: TaskName, changes: TaskChanges, patch?: string): Promise<void> {
  const { project, task } = ref;
  const at = (side: Place["side"], path: string, isLast: boolean): vscode.Uri => {
    const place = { project: project.key, commit: changes[side], task: task.id, side, isLast };
    const query = JSON.stringify({ ...place, patch } satisfies Place);
    return vscode.Uri.from({ scheme: SCHEME, path: `/${path}`, query });
  };
  const files = changes.files.map(({ path, status }) => [
    vscode.Uri.file(join(project.root, path)),
    status === "added" ? undefined : at("before", path, status === "deleted"),
    status === "deleted" ? undefined : at("after", path, true),
  ]);
  await vscode.commands.executeCommand("vscode.changes", titleOf(ref), files);
}
