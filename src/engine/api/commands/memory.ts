import * as z from "zod";
import { INBOX, isInInbox, storedText } from "../../../core/learning/memory";
import { Refusal } from "../../../core/refusal";
import { cancel, reopen, update } from "../../../core/tasks/moves";
import type { Task } from "../../../core/tasks/task";
import { printable } from "../../../core/text";
import { fileTask } from "../../filing/tasks";
import { writeNote } from "../../memory/writing";
import { dateOf } from "../../state/dates";
import { openProject, type ProjectContext } from "../../state/project-context";
import { moveTask } from "../../state/transitions";
import { body } from "./add";
import { command, freeText } from "./command";

const LIBRARY = "library";

function write(context: ProjectContext, path: string, text: string | null): void {
  const fault = writeNote(context, { path, text, byTask: null });
  if (fault) throw new Refusal(fault.because, `${fault.next} Nothing was changed.`, "input");
}

function openLibrarians({ store, project }: Pick<ProjectContext, "project" | "store">): Task[] {
  return store.tasks.openIn(project.id).filter(({ workflow }) => workflow === LIBRARY);
}

/** Cancels the librarian during autosaves. It would file unfinished text, at a session per save. */
function dismissLibrarian(context: Pick<ProjectContext, "now" | "project" | "store">): void {
  for (const task of openLibrarians(context))
    moveTask(context, task, cancel, "You are still writing. The inbox is filed when you save.");
}

/** Files the project's one librarian task. One that has begun restarts, to read the new inbox. */
function callLibrarian(context: ProjectContext): number {
  const open = openLibrarians(context);
  const readAgain = (task: Task): Task => update(reopen(task), { progress: { midRound: false } });
  for (const task of open.filter(({ progress }) => progress.rounds > 0))
    moveTask(context, task, readAgain, "The inbox has changed, so it reads that again.");
  const [first] = open;
  const filing = { title: "Filing notes", workflow: LIBRARY, isChore: true };
  return (first ?? fileTask(context, filing)).id;
}

/** The next numbered path, skipping any that the operator has used by hand. */
function freeInboxPath({ store, project }: Pick<ProjectContext, "project" | "store">): string {
  let number = store.notes.latestId() + 1;
  while (store.notes.at(project.id, `${INBOX}${number}.md`)) number++;
  return `${INBOX}${number}.md`;
}

export const dropNote = command({
  needsEngine: true,
  refusesSecrets: true,
  input: z.object({ text: freeText }),
  run(homeContext, project, { text }) {
    const context = openProject(homeContext, project.id);
    const path = freeInboxPath(context);
    write(context, path, `${storedText(text)}\n\nThe operator, ${dateOf(homeContext.now())}`);
    const taskId = callLibrarian(context);
    return {
      said: `It is in ${path}. An agent files it in memory, and you can veto that.`,
      taskId,
    };
  },
});

/**
 * `version` is the version that was edited, so that a newer write is not overwritten. `isDraft`
 * marks an editor's autosave, which is filed later by `fileInbox`.
 */
export const saveNote = command({
  refusesSecrets: true,
  input: z.object({
    path: z.string(),
    text: body,
    version: z.int().optional(),
    isDraft: z.boolean().default(false),
  }),
  run(homeContext, project, { path, text: typed, version, isDraft }) {
    const context = openProject(homeContext, project.id);
    const text = printable(storedText(typed));
    const old = homeContext.store.notes.at(project.id, path);
    if (old?.text === text) return { said: `${path} is unchanged.` };
    if (version !== undefined && version !== old?.id)
      throw new Refusal(
        `${path} has ${old ? "changed" : "been filed or deleted"} since you opened it.`,
        old ? "Copy your text, and open it again." : "Copy your text into a new note.",
      );
    write(context, path, text);
    const said = `Saved ${path}.`;
    if (!isInInbox({ path })) return { said };
    if (!isDraft) return { said, taskId: callLibrarian(context) };
    dismissLibrarian(context);
    return { said: `${said} It is filed when you save it yourself, or close it.` };
  },
});

export const fileInbox = command({
  input: z.object({}),
  run(context, project) {
    if (!context.store.notes.all(project.id).some(isInInbox))
      return { said: "The inbox is empty." };
    const taskId = callLibrarian(openProject(context, project.id));
    return { said: "An agent files the notes in the inbox, and you can veto that.", taskId };
  },
});

export const forgetNote = command({
  cli: {
    name: "memory forget",
    description: "delete a note",
    args: { path: { syntax: "<path>", help: 'as "millwright memory" lists it' } },
  },
  input: z.object({ path: z.string() }),
  run(context, project, { path }) {
    if (!context.store.notes.at(project.id, path))
      throw new Refusal(
        `Memory has no note ${path}.`,
        'Look under Memory, or run "millwright memory".',
      );
    write(openProject(context, project.id), path, null);
    return { said: `Deleted ${path}. The work branch's history keeps it.` };
  },
});
