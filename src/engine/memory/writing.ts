// The one writer of a project's memory. Call these inside a transaction.
import { writeFault } from "../../core/learning/knowledge";
import { isInInbox } from "../../core/learning/memory";
import type { Obstacle } from "../../core/refusal";
import { SECRET_MARK } from "../../core/secrets/secret";
import type { Task } from "../../core/tasks/task";
import type { NoteVersion } from "../../store/notes";
import type { StoreContext } from "../state/context";
import type { ProjectContext } from "../state/project-context";
import { withoutSecrets } from "../state/secrets";

type Version = Pick<NoteVersion, "projectId" | "path" | "text" | "proof" | "byTask">;
type Written = Pick<NoteVersion, "path" | "text" | "byTask">;

function addVersion(
  context: StoreContext,
  { projectId, path, text, proof, byTask }: Version,
): void {
  const id = context.store.notes.add({ projectId, path, text, proof, byTask, atMs: context.now() });
  context.store.duePages.markDue(projectId, "note", id);
}

const marksIn = (text = ""): number => text.split(SECRET_MARK).length - 1;

/** An agent's result is redacted before it gets here, so a new mark shows that it held a secret. */
function secretFault(
  context: ProjectContext,
  note: Written,
  before: string | undefined,
): Obstacle | undefined {
  const { text, byTask } = note;
  if (text === null) return undefined;
  const wasRedacted = byTask !== null && !isInInbox(note) && marksIn(text) > marksIn(before);
  if (!wasRedacted && withoutSecrets(context, text) === text) return undefined;
  return {
    because: "It holds what looks like a secret, and memory goes to models and into git.",
    next: "Say where the secret is kept instead.",
  };
}

/** With a null `text` it deletes the file. Returns the rule that it would break, and then writes nothing. */
export function writeNote(context: ProjectContext, note: Written): Obstacle | undefined {
  const { project, store, config } = context;
  const files = store.notes.all(project.id);
  const before = files.find(({ path }) => path === note.path)?.text;
  const fault =
    writeFault(config.memory, {
      path: note.path,
      before,
      after: note.text,
      paths: files.map(({ path }) => path),
    }) ?? secretFault(context, note, before);
  if (!fault)
    addVersion(context, { ...note, projectId: project.id, proof: isInInbox(note) ? "" : null });
  return fault;
}

/**
 * Puts back what a task changed. Returns the paths that have been written since, which stay.
 * A raw note gets the reason at its end, or the next librarian would file it just as before.
 */
export function restoreNotes(
  context: StoreContext,
  { id, projectId }: Task,
  reason: string,
): string[] {
  const { notes } = context.store;
  const written = notes.writtenBy(projectId, id);
  const kept: string[] = [];
  for (const path of new Set(written.map((version) => version.path))) {
    const own = written.filter((version) => version.path === path);
    const [first, last] = [own[0], own.at(-1)];
    if (!first || !last?.isLatest) {
      kept.push(path);
      continue;
    }
    const { text = null, proof = "" } = notes.before(first) ?? {};
    const wasFiled = text !== null && isInInbox({ path }) && last.text === null;
    const restored = wasFiled ? `${text}\n\nThe operator vetoed how it was filed: ${reason}` : text;
    addVersion(context, { projectId, path, text: restored, proof, byTask: null });
  }
  return kept;
}
