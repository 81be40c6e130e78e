// Files what agents have proposed: notes in memory, and proposals among the ideas.
import { sourceOf } from "../../core/knowledge";
import { isSameThought, type Lessons, type Proposal, type ProposedNote } from "../../core/lessons";
import { INBOX, isInInbox, noteText, parseNote, slug } from "../../core/memory";
import { section, sections } from "../../core/prompt";
import { notesQuestion, sentence } from "../../core/questions";
import type { Task } from "../../core/task";
import { oneLine, printable } from "../../core/text";
import type { StoredNote } from "../../store/notes";
import { enter } from "../decisions/ledger";
import type { Site } from "../site";
import { logEvent } from "../transitions";
import { writeNote } from "./writing";

/** A proposal is compared with this many earlier ideas, dropped and finished ones too. */
const IDEAS_REMEMBERED = 1000;
const REMARK = "\n\nThe librarian left it here: ";

type Outcome = { path: string; title: string } | { fault: string };

/** Only a person can vouch for who said what, so an agent's attribution must be in the raw note. */
function sourceFor({ source }: ProposedNote, raw: StoredNote | undefined): string {
  const said = oneLine(source);
  const isVouched = raw?.text.toLowerCase().includes(said.toLowerCase());
  return sourceOf(said).kind !== "attribution" || isVouched
    ? said
    : `${said} (as an agent tells it)`;
}

function fileNote(site: Site, task: Task, note: ProposedNote, raw?: StoredNote): Outcome {
  const { kinds, tags: known } = site.config.memory;
  const files = site.store.notes.all(site.project.id).filter((file) => !isInInbox(file));
  if (note.contradicts) return { fault: `It contradicts ${oneLine(note.contradicts)}.` };
  const added = files.find(({ path }) => path === note.addsTo);
  const kind = kinds.find((one) => one === note.kind?.toLowerCase()) ?? kinds[0];
  const path = added?.path ?? `${kind}/${slug(note.title)}.md`;
  const twin = files.find(
    (file) => file.path === path || isSameThought(parseNote(file.text).title, note.title),
  );
  if (twin && !added) return { fault: `${twin.path} has nearly the same title.` };

  const tags = known.filter((tag) => note.tags?.some((own) => own.toLowerCase() === tag));
  const own = noteText({ ...note, tags, source: sourceFor(note, raw) });
  const text = sections(added?.text ?? "", own);
  const fault = writeNote(site, { path, text, byTask: task.id });
  return fault ? { fault: fault.because } : { path, title: note.title };
}

/** Whatever cannot be filed whole stays in the inbox, with the reason at its end. */
function fileInbox(site: Site, task: Task, { notes = [], ambiguous = [] }: Lessons): string[] {
  const [filed, left]: [string[], string[]] = [[], []];
  for (const raw of site.store.notes.all(site.project.id).filter(isInInbox).toReversed()) {
    const isFrom = ({ from }: { from?: string }): boolean => from === raw.path;
    const doubts = ambiguous.filter(isFrom).map(({ why }) => sentence(why));
    const outcomes = notes.filter(isFrom).map((note) => fileNote(site, task, note, raw));
    if (doubts.length + outcomes.length === 0) continue;

    filed.push(
      ...outcomes.flatMap((one) => ("path" in one ? sentence(`${one.path}: ${one.title}`) : [])),
    );
    const reasons = [
      ...doubts,
      ...outcomes.flatMap((one) => ("fault" in one ? one.fault : [])),
    ].join(" ");
    if (reasons) left.push(`${raw.path} stays in the inbox. ${reasons}`);
    const text = reasons ? raw.text.split(REMARK)[0] + REMARK + reasons : null;
    writeNote(site, { path: raw.path, text, byTask: task.id });
  }
  const closesAtMs = site.now() + site.config.ballots.vetoWindow;
  if (filed.length > 0)
    enter(site, task, notesQuestion(filed, left), { tasks: [task.id], closesAtMs });
  return left;
}

function fileProposal(site: Site, task: Task, { title, target, why, what }: Proposal): string {
  const { backlog } = site.store;
  const projectId = site.project.id;
  const text = oneLine(title);
  const twin = backlog
    .latestIdeas(projectId, IDEAS_REMEMBERED)
    .find((idea) => isSameThought(idea.text, text));
  if (twin) return `Not proposed again, as it is idea ${twin.id}: ${text}`;
  const id = backlog.add({
    projectId,
    kind: "idea",
    text,
    detail: printable(sections(section("Why", why), section("What to change", what))),
    fromTask: task.progress.aboutTask ?? task.id,
    generation: task.generation + 1,
    target,
    atMs: site.now(),
  });
  return `Proposed as idea ${id}: ${text}`;
}

/** Returns what the operator should be warned of. Call it inside a transaction. */
export function learn(site: Site, task: Task, lessons: Lessons): string[] {
  const log = (text: string): void =>
    logEvent(site, { projectId: task.projectId, taskId: task.id }, text);
  for (const proposal of lessons.proposals ?? []) log(fileProposal(site, task, proposal));
  for (const note of lessons.notes?.filter(({ from }) => !from?.startsWith(INBOX)) ?? []) {
    const outcome = fileNote(site, task, note);
    log(
      "path" in outcome
        ? `Noted in memory: ${outcome.path}`
        : `Not noted: ${sentence(note.title)} ${outcome.fault}`,
    );
  }
  return fileInbox(site, task, lessons);
}
