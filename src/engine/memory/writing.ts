// Writes a project's memory, inside a transaction. Later it checks each note's sources in git.
import { type Source, sourceOf, writeFault } from "../../core/learning/knowledge";
import { isInInbox, sourcesOf } from "../../core/learning/memory";
import type { Obstacle } from "../../core/refusal";
import { SECRET_MARK } from "../../core/secrets/secret";
import type { Task, Tip } from "../../core/tasks/task";
import { readTip, type Repository } from "../../git/repository";
import { treeAt } from "../../git/trees";
import type { NoteVersion } from "../../store/notes";
import type { StoreContext } from "../state/context";
import { dateOf } from "../state/dates";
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
    const restored = wasFiled ? `${text}\n\nHow it was filed has been vetoed: ${reason}` : text;
    addVersion(context, { projectId, path, text: restored, proof, byTask: null });
  }
  return kept;
}

async function isOnTrunk({ git }: Repository, id: string, trunk: Tip): Promise<boolean> {
  const beyond = await git.run(["rev-list", "--count", `${id}^{commit}`, `^${trunk.commit}`]);
  return beyond === "0";
}

async function resolves(
  context: Pick<ProjectContext, "now" | "repository">,
  source: Source,
  trunk: Tip | undefined,
): Promise<boolean> {
  if (source.kind === "attribution") return source.date <= dateOf(context.now());
  if (source.kind === "none" || !trunk) return false;
  if (source.kind === "commit") return isOnTrunk(context.repository, source.id, trunk);
  const texts = await treeAt(context.repository.git, trunk).read([source.path]);
  const text = texts.get(source.path)?.trimEnd() ?? "";
  return text !== "" && source.line <= text.split("\n").length;
}

/** A line moves with the code, so the proof names the commit that it was found in. */
export async function resolveSources(context: ProjectContext): Promise<void> {
  const notes = context.store.notes.unresolved(context.project.id);
  const trunk = notes.length > 0 ? await readTip(context.repository, context.trunkRef) : undefined;
  for (const { id, text } of notes) {
    const sources = sourcesOf(text).map(sourceOf);
    // What git cannot answer is unconfirmed. An error here would stop the whole work branch.
    const found: boolean[] = [];
    for (const source of sources)
      found.push(await resolves(context, source, trunk).catch(() => false));
    const where = sources.some(({ kind }) => kind === "line")
      ? ` at ${trunk?.commit.slice(0, 7)}`
      : "";
    context.store.transaction(() => {
      context.store.notes.setProof(id, found.every(Boolean) ? `confirmed${where}` : "");
      context.store.duePages.markDue(context.project.id, "note", id);
    });
  }
}
