// The Memory view, and a file system in which its notes open and save. Saves are validated.
import * as vscode from "vscode";
import { grouped } from "../../core/grouping";
import { isInInbox } from "../../core/learning/memory";
import { fenced } from "../../core/markdown";
import { obstacleText, Refusal } from "../../core/refusal";
import { clip, fieldLabel } from "../../core/text";
import { noteAt, type NoteView } from "../../engine/api/views/memory";
import { applyCommand } from "../state/apply-command";
import { setContext } from "../state/context-keys";
import type { NoteRef, Project } from "../state/project";
import type { Workspace } from "../state/workspace";
import type { Trees } from "../trees/trees";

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

type Folder = { project: Project; kind: string; notes: NoteRef[] };

const MAX_TOOLTIP_LENGTH = 2000;

function foldersOf(project: Project): Folder[] {
  const notes = project.notes.toSorted(
    (a, b) => Number(b.note.isInInbox) - Number(a.note.isInInbox),
  );
  const byKind = grouped(notes, ({ note }) => note.path.split("/")[0] ?? "");
  return [...byKind].map(([kind, own]) => ({ project, kind, notes: own }));
}

function folderRow({ project, kind, notes }: Folder, namesProject: boolean): vscode.TreeItem {
  const row = new vscode.TreeItem(fieldLabel(kind), vscode.TreeItemCollapsibleState.Expanded);
  row.description = [namesProject && project.name, notes.length].filter(Boolean).join(" · ");
  return row;
}

function noteRow({ project, note }: NoteRef): vscode.TreeItem {
  const { path, title, tags, text, isInInbox, isConfirmed, task } = note;
  const row = new vscode.TreeItem(title);
  const inboxMarks = [task === null ? "to be filed" : "needs you"];
  row.description = (
    isInInbox ? inboxMarks : [...(isConfirmed ? [] : ["unconfirmed"]), ...tags]
  ).join(" · ");
  row.iconPath = new vscode.ThemeIcon(
    isInInbox ? "inbox" : isConfirmed ? "verified" : "unverified",
  );
  row.tooltip = new vscode.MarkdownString(fenced(clip(text, MAX_TOOLTIP_LENGTH), "markdown"));
  row.contextValue = "note";
  row.command = { command: "vscode.open", title: "Open", arguments: [noteUri(project, path)] };
  return row;
}

export function showMemory(workspace: Workspace, trees: Trees): vscode.Disposable {
  const view = vscode.window.createTreeView("millwright.memory", {
    treeDataProvider: trees.provider<Folder | NoteRef>({
      changes: [workspace.onDidChangeMemory],
      children: (node) =>
        node && "notes" in node ? node.notes : workspace.projects.flatMap(foldersOf),
      id: (node) => `${node.project.key}/${"notes" in node ? node.kind : node.note.path}`,
      row: (node) =>
        "notes" in node ? folderRow(node, workspace.projects.length > 1) : noteRow(node),
    }),
  });
  const update = (): void =>
    setContext(
      "hasNotes",
      workspace.projects.some(({ context, id }) => context.store.notes.hasAny(id)),
    );
  return vscode.Disposable.from(view, workspace.onDidChangeMemory(update));
}
