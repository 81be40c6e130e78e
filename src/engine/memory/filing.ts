// Files what agents have proposed: notes in memory, and proposals among the ideas.
import { sentence } from "../../core/decisions/questions";
import { sourceOf } from "../../core/learning/knowledge";
import {
  isSameThought,
  type Lessons,
  type Proposal,
  type ProposedNote,
} from "../../core/learning/lessons";
import { bareSource, isInInbox, noteText, parseNote } from "../../core/learning/memory";
import { section, sections } from "../../core/markdown";
import type { Task } from "../../core/tasks/task";
import { oneLine, printable, slug } from "../../core/text";
import { fileAsIssue } from "../forge/outbox";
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
export function fileNote(
  context: ProjectContext,
  task: Task,
  note: ProposedNote,
  operatorSaid = "",
): Outcome {
  const { kinds, tags: known } = context.config.memory;
  const files = context.store.notes.all(context.project.id).filter((file) => !isInInbox(file));
  if (note.contradicts) return { fault: `It contradicts ${sentence(note.contradicts)}.` };
  const added = operatorSaid ? files.find(({ path }) => path === note.addsTo) : undefined;
  const twin = files.find(({ text }) => isSameThought(parseNote(text).title, note.title));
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
    .find((idea) => isSameThought(idea.text, text));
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

/** Call it inside a transaction. */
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
