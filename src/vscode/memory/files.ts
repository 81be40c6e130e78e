// A file system for memory notes, so that they open and save in the editor. Saves are validated.
import * as vscode from "vscode";
import { isInInbox } from "../../core/learning/memory";
import { obstacleText, Refusal } from "../../core/refusal";
import { noteAt, type NoteView } from "../../engine/api/views/memory";
import { applyCommand } from "../state/apply-command";
import type { Project } from "../state/project";
import type { Workspace } from "../state/workspace";

const SCHEME = "millwright-memory";

export function noteUri(project: Project, path: string): vscode.Uri {
  return vscode.Uri.from({ scheme: SCHEME, path: `/${path}`, query: project.key });
}

const unsupported = (): never => {
  throw vscode.FileSystemError.NoPermissions("Use the Memory view for that.");
};

/** Rethrows a refusal with its next step. The editor shows the message and keeps the unsaved text. */
function explained(error: unknown): never {
  if (!(error instanceof Refusal)) throw error;
  throw new Error(obstacleText(error));
}

export function serveNotes(workspace: Workspace): vscode.Disposable {
  const changes = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  const read = async (uri: vscode.Uri): Promise<NoteView> => {
    const { context, id } = await workspace.projectWithKey(uri.query);
    return noteAt(context.store, id, uri.path.slice(1));
  };
  const notFound = (uri: vscode.Uri) => (): never => {
    throw vscode.FileSystemError.FileNotFound(uri);
  };
  /** The inbox notes whose last save was an autosave. */
  const drafts = new Set<string>();
  const fileDraft = async (uri: vscode.Uri): Promise<void> => {
    if (!drafts.delete(uri.toString())) return;
    applyCommand({ workspace }, await workspace.projectWithKey(uri.query), "fileInbox", {});
  };
  const noteReason = ({ document: { uri }, reason }: vscode.TextDocumentWillSaveEvent): void => {
    if (uri.scheme !== SCHEME || !isInInbox({ path: uri.path.slice(1) })) return;
    if (reason === vscode.TextDocumentSaveReason.Manual) void fileDraft(uri);
    else drafts.add(uri.toString());
  };
  const provider: vscode.FileSystemProvider = {
    onDidChangeFile: changes.event,
    watch: () => vscode.Disposable.from(),
    async stat(uri) {
      if (!uri.path.endsWith(".md"))
        return { type: vscode.FileType.Directory, ctime: 0, mtime: 0, size: 0 };
      const { version, isConfirmed, text } = await read(uri).catch(notFound(uri));
      // The editor compares mtimes, and so asks before a save overwrites the librarian's changes.
      const mtime = version * 2 + Number(isConfirmed);
      return { type: vscode.FileType.File, ctime: 0, mtime, size: Buffer.byteLength(text) };
    },
    readFile: async (uri) => Buffer.from((await read(uri).catch(notFound(uri))).text),
    writeFile: (uri, content) =>
      workspace
        .projectWithKey(uri.query)
        .then((project) => {
          const text = Buffer.from(content).toString();
          const isDraft = drafts.has(uri.toString());
          const path = uri.path.slice(1);
          applyCommand({ workspace }, project, "saveNote", { path, text, isDraft });
        })
        .catch(explained),
    readDirectory: () => [],
    createDirectory: unsupported,
    delete: unsupported,
    rename: unsupported,
  };
  const refresh = (): void => {
    const open = vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === SCHEME);
    changes.fire(open.map(({ uri }) => ({ type: vscode.FileChangeType.Changed, uri })));
  };
  return vscode.Disposable.from(
    vscode.workspace.registerFileSystemProvider(SCHEME, provider, { isCaseSensitive: true }),
    workspace.onDidChangeMemory(refresh),
    vscode.workspace.onWillSaveTextDocument(noteReason),
    vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
      for (const { input } of closed)
        if (input instanceof vscode.TabInputText) void fileDraft(input.uri);
    }),
  );
}
