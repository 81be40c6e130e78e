// A project's memory. `NoteView` is public JSON.
import { isInInbox, parseNote, shownText } from "../../../core/learning/memory";
import { Refusal } from "../../../core/refusal";
import { clip, oneLine } from "../../../core/text";
import type { StoredNote } from "../../../store/notes";
import type { Store } from "../../../store/store";
import { iso } from "../../state/dates";

export type NoteView = {
  /** Its folder is its kind, or "inbox". */
  path: string;
  title: string;
  tags: string[];
  isInInbox: boolean;
  isConfirmed: boolean;
  /** The task that wrote it last. Null if you did. */
  task: number | null;
  at: string;
  version: number;
  /** The whole file, as Markdown. */
  text: string;
};

function viewOf(note: StoredNote): NoteView {
  const { id, path, text, proof, byTask, atMs } = note;
  const { title, tags } = parseNote(text);
  return {
    path,
    title: isInInbox(note) ? clip(oneLine(text.split("\n")[0] ?? ""), 200) : title,
    tags,
    isInInbox: isInInbox(note),
    isConfirmed: Boolean(proof),
    task: byTask,
    at: iso(atMs),
    version: id,
    text: `${shownText(note)}\n`,
  };
}

/** All notes, including the inbox, sorted by path. */
export function notesOf(store: Store, projectId: number): NoteView[] {
  return store.notes
    .all(projectId)
    .map(viewOf)
    .toSorted((a, b) => (a.path < b.path ? -1 : 1));
}

export function noteAt(store: Store, projectId: number, path: string): NoteView {
  const note = store.notes.at(projectId, path);
  if (note) return viewOf(note);
  throw new Refusal(
    `Memory has no note ${path}.`,
    'Look under Memory, or run "millwright memory".',
  );
}

/** A cheap key that changes whenever the project's memory does. */
export function memoryStamp(store: Store, projectId: number): string {
  return `${projectId} ${store.notes.latestId()} ${store.notes.unresolved(projectId).length}`;
}
