// The one writer of a project's memory. Call these inside a transaction.
import { writeFault } from "../../core/knowledge";
import { isInInbox } from "../../core/memory";
import type { Obstacle } from "../../core/refusal";
import type { NoteVersion } from "../../store/notes";
import type { Line } from "../line";
import type { Site } from "../site";

type Version = Pick<NoteVersion, "projectId" | "path" | "text" | "proof" | "byTask">;

function addVersion(line: Line, { projectId, path, text, proof, byTask }: Version): void {
  const id = line.store.notes.add({ projectId, path, text, proof, byTask, atMs: line.now() });
  line.store.papers.markDue(projectId, "note", id);
}

/** With a null `text` it deletes the file. Returns the rule that it would break, and then writes nothing. */
export function writeNote(
  site: Site,
  note: Pick<NoteVersion, "path" | "text" | "byTask">,
): Obstacle | undefined {
  const { project, store, config } = site;
  const files = store.notes.all(project.id);
  const fault = writeFault(config.memory, {
    path: note.path,
    before: files.find(({ path }) => path === note.path)?.text,
    after: note.text,
    paths: files.map(({ path }) => path),
  });
  if (!fault)
    addVersion(site, { ...note, projectId: project.id, proof: isInInbox(note) ? "" : null });
  return fault;
}

/** Puts back what a task changed. Returns the paths that have been written since, which stay. */
export function restoreNotes(line: Line, projectId: number, taskId: number): string[] {
  const { notes } = line.store;
  const written = notes.writtenBy(projectId, taskId);
  return [...new Set(written.map(({ path }) => path))].filter((path) => {
    const own = written.filter((version) => version.path === path);
    const [first] = own;
    if (!first || !own.at(-1)?.isLatest) return true;
    const { text = null, proof = "" } = notes.before(first) ?? {};
    addVersion(line, { projectId, path, text, proof, byTask: null });
    return false;
  });
}
