// Applies what a librarian made of the operator's raw notes. Call it inside a transaction.
import { notesQuestion, sentence } from "../../core/decisions/questions";
import type { Lessons } from "../../core/learning/lessons";
import { isInInbox } from "../../core/learning/memory";
import type { Task } from "../../core/tasks/task";
import type { StoredNote } from "../../store/notes";
import { addBallot } from "../state/ballots";
import type { ProjectContext } from "../state/project-context";
import { withoutSecrets } from "../state/secrets";
import { fileNote } from "./filing";
import { writeNote } from "./writing";

const REMARK = "The librarian left it here: ";

/** Replaces the last remark, unless the operator has edited the note since. */
function withRemark({ text, byTask }: StoredNote, reasons: string): string {
  const at = byTask === null ? -1 : text.lastIndexOf(`\n\n${REMARK}`);
  return `${at < 0 ? text : text.slice(0, at)}\n\n${REMARK}${reasons}`;
}

/** Whatever cannot be filed whole stays, with the reason at its end. */
function fileRaw(
  context: ProjectContext,
  task: Task,
  raw: StoredNote,
  { notes = [], ambiguous = [] }: Lessons,
): { filed: string[]; reasons: string } {
  const isFrom = ({ from }: { from?: string }): boolean => from === raw.path;
  const said = raw.text.replaceAll(new RegExp(`^${REMARK}.*`, "gm"), "");
  const filed: string[] = [];
  const faults = ambiguous.filter(isFrom).map(({ why }) => sentence(why) || "It is ambiguous.");
  for (const note of notes.filter(isFrom)) {
    const outcome = fileNote(context, task, note, said);
    if ("path" in outcome) filed.push(sentence(`${outcome.path}: ${outcome.title}`));
    else faults.push(outcome.fault);
  }
  if (filed.length + faults.length === 0)
    return { filed, reasons: "The librarian filed nothing from it. Edit it, or delete it." };

  const reasons = withoutSecrets(context, faults.join(" "));
  const text = reasons ? withRemark(raw, reasons) : null;
  writeNote(context, { path: raw.path, text, byTask: task.id });
  return { filed, reasons };
}

/** Returns why each raw note that stays was not filed. A fact with no raw note is ignored. */
export function fileInbox(context: ProjectContext, task: Task, lessons: Lessons): string[] {
  const filed: string[] = [];
  const left: string[] = [];
  for (const raw of context.store.notes.all(context.project.id).filter(isInInbox).toReversed()) {
    const outcome = fileRaw(context, task, raw, lessons);
    filed.push(...outcome.filed);
    if (outcome.reasons) left.push(`${raw.path} stays in the inbox. ${outcome.reasons}`);
  }
  const closesAtMs = context.now() + context.config.ballots.vetoWindow;
  if (filed.length > 0)
    addBallot(context, task, notesQuestion(filed, left), { tasks: [task.id], closesAtMs });
  return left;
}
