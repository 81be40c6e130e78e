// Files what agents propose: notes, ideas, and the operator's inbox. Call these inside a transaction.
import { notesQuestion, sentence } from "../../core/decisions/questions";
import { sourceOf } from "../../core/learning/knowledge";
import {
  isSimilarTitle,
  type Lessons,
  type Proposal,
  type ProposedNote,
} from "../../core/learning/lessons";
import { bareSource, isInInbox, noteText, parseNote } from "../../core/learning/memory";
import { section, sections } from "../../core/markdown";
import type { Task } from "../../core/tasks/task";
import { oneLine, printable, slug } from "../../core/text";
import type { StoredNote } from "../../store/notes";
import { fileAsIssue } from "../forge/outbox";
import { addBallot } from "../state/ballots";
import type { ProjectContext } from "../state/project-context";
import { withoutSecrets } from "../state/secrets";
import { logTaskEvent } from "../state/transitions";
import { writeNote } from "./writing";

/** A proposal is compared with this many earlier ideas, dropped and finished ones too. */
const IDEAS_REMEMBERED = 1000;

type Outcome = { path: string; title: string } | { fault: string };

/** Marks an attribution as the agent's own claim, unless the operator's text has it. */
function sourceFor({ source }: ProposedNote, operatorSaid: string): string {
  const said = bareSource(source);
  const isVouched = operatorSaid.toLowerCase().includes(said.toLowerCase().replace(/\.$/, ""));
  return sourceOf(said).kind !== "attribution" || isVouched
    ? said
    : `${said} (as an agent tells it)`;
}

/** Two facts may start with the same words. */
function freePath(stem: string, taken: readonly { path: string }[]): string {
  let path = `${stem}.md`;
  for (let n = 2; taken.some((file) => file.path === path); n++) path = `${stem}-${n}.md`;
  return path;
}

/** Only a note from the operator's text, which can be vetoed, may extend another note. */
function fileNote(
  context: ProjectContext,
  task: Task,
  note: ProposedNote,
  operatorSaid = "",
): Outcome {
  const { kinds, tags: known } = context.config.memory;
  const files = context.store.notes.all(context.project.id).filter((file) => !isInInbox(file));
  if (note.contradicts) return { fault: `It contradicts ${sentence(note.contradicts)}.` };
  const added = operatorSaid ? files.find(({ path }) => path === note.addsTo) : undefined;
  const twin = files.find(({ text }) => isSimilarTitle(parseNote(text).title, note.title));
  if (twin && !added) return { fault: `${twin.path} has nearly the same title.` };

  const kind = kinds.find((one) => one === note.kind?.toLowerCase()) ?? kinds[0];
  const path = added?.path ?? freePath(`${kind}/${slug(note.title, 8) || "note"}`, files);
  const tags = known.filter((tag) => note.tags?.some((own) => own.toLowerCase() === tag));
  const own = noteText({ ...note, tags, source: sourceFor(note, operatorSaid) });
  const text = sections(added?.text ?? "", own);
  const fault = writeNote(context, { path, text, byTask: task.id });
  return fault ? { fault: fault.because } : { path, title: note.title };
}

function fileProposal(
  context: ProjectContext,
  task: Task,
  { title, target, why, what }: Proposal,
): string {
  const { backlog } = context.store;
  const projectId = context.project.id;
  const text = withoutSecrets(context, oneLine(title));
  const detail = printable(sections(section("Why", why), section("What to change", what)));
  const twin = backlog
    .latestIdeas(projectId, IDEAS_REMEMBERED)
    .find((idea) => isSimilarTitle(idea.text, text));
  if (twin) return `Not proposed again, as it is idea ${twin.id}: ${text}`;
  const id = backlog.add({
    projectId,
    kind: "idea",
    text,
    detail: withoutSecrets(context, detail),
    fromTask: task.origin.aboutTask ?? task.id,
    generation: task.generation + 1,
    target,
    atMs: context.now(),
  });
  if (context.config.issues.file.includes("retrospectives"))
    fileAsIssue(context.store, projectId, { ideaId: id });
  return `Proposed as idea ${id}: ${text}`;
}

export function logNotNoted(
  context: ProjectContext,
  task: Task,
  note: ProposedNote,
  why: string,
): void {
  logTaskEvent(context, task, `Not noted: ${sentence(withoutSecrets(context, note.title))} ${why}`);
}

export function learn(
  context: ProjectContext,
  task: Task,
  { proposals = [], notes = [] }: Lessons,
): void {
  const log = (text: string): void => logTaskEvent(context, task, text);
  for (const proposal of proposals) log(fileProposal(context, task, proposal));
  for (const note of notes) {
    const outcome = fileNote(context, task, note);
    if ("path" in outcome) log(`Noted in memory: ${outcome.path}`);
    else logNotNoted(context, task, note, outcome.fault);
  }
}

const REMARK = "Millwright left it here: ";
/** Stored notes may end in the remark as an earlier release worded it. */
const REMARKS = [REMARK, "The librarian left it here: "];

/** Replaces the last remark, unless the operator has edited the note since. */
function withRemark({ text, byTask }: StoredNote, reasons: string): string {
  const starts = REMARKS.map((remark) => text.lastIndexOf(`\n\n${remark}`));
  const at = byTask === null ? -1 : Math.max(...starts);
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
  const said = raw.text.replaceAll(new RegExp(`^(${REMARKS.join("|")}).*`, "gm"), "");
  const filed: string[] = [];
  const faults = ambiguous.filter(isFrom).map(({ why }) => sentence(why) || "It is ambiguous.");
  for (const note of notes.filter(isFrom)) {
    const outcome = fileNote(context, task, note, said);
    if ("path" in outcome) filed.push(sentence(`${outcome.path}: ${outcome.title}`));
    else faults.push(outcome.fault);
  }
  if (filed.length + faults.length === 0)
    return { filed, reasons: "The agent filed nothing from it. Edit it, or delete it." };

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
  if (filed.length > 0) addBallot(context, task, notesQuestion(filed, left), { closesAtMs });
  return left;
}
