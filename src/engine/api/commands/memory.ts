// The operator's commands on a project's memory.
import * as z from "zod";
import { INBOX, isInInbox, storedText } from "../../../core/learning/memory";
import { Refusal } from "../../../core/refusal";
import { cancel, reopen, withProgress } from "../../../core/tasks/moves";
import type { Task } from "../../../core/tasks/task";
import { printable } from "../../../core/text";
import { dateOf } from "../../state/dates";
import { fileTask } from "../../filing/tasks";
import { writeNote } from "../../memory/writing";
import { openSite, type Site } from "../../state/project-context";
import { moveTask } from "../../state/transitions";
import { body } from "./add";
import { command, words } from "./command";

const LIBRARY = "library";

function write(site: Site, path: string, text: string | null): void {
  const fault = writeNote(site, { path, text, byTask: null });
  if (fault) throw new Refusal(fault.because, `${fault.next} Nothing was changed.`, "input");
}

function openLibrarians({ store, project }: Site): Task[] {
  return store.tasks
    .open()
    .filter(({ projectId, workflow }) => projectId === project.id && workflow === LIBRARY);
}

/** It would file half a thought, and to start it again at each pause in the typing costs a session. */
function dismissLibrarian(site: Site): void {
  for (const task of openLibrarians(site))
    moveTask(site, task, cancel, "You are still writing. The inbox is filed when you save.");
}

/** A project has one librarian. One that has read the inbox starts again, or it would file a stale text. */
function callLibrarian(site: Site): number {
  const open = openLibrarians(site);
  const readAgain = (task: Task): Task => withProgress(reopen(task), { midRound: false });
  for (const task of open.filter(({ progress }) => progress.rounds > 0))
    moveTask(site, task, readAgain, "The inbox has changed, so it reads that again.");
  const [first] = open;
  return (first ?? fileTask(site, { title: "File the notes in the inbox", workflow: LIBRARY })).id;
}

/** The operator may have saved a note under a number of their own. */
function freeInboxPath({ store, project }: Site): string {
  let number = store.notes.latestId() + 1;
  while (store.notes.at(project.id, `${INBOX}${number}.md`)) number++;
  return `${INBOX}${number}.md`;
}

export const dropNote = command({
  input: z.object({ text: words }),
  run(line, project, { text }) {
    const site = openSite(line, project.id);
    const path = freeInboxPath(site);
    write(site, path, `${storedText(text)}\n\nThe operator, ${dateOf(line.now())}`);
    const taskId = callLibrarian(site);
    return { said: `It is in ${path}, and the librarian files it as #${taskId}.`, taskId };
  },
});

/**
 * `version` is that of the text which was edited, so that a later write is not lost. A draft is
 * what an editor saves by itself, and `fileInbox` follows it.
 */
export const saveNote = command({
  input: z.object({
    path: z.string(),
    text: body,
    version: z.int().optional(),
    isDraft: z.boolean().default(false),
  }),
  run(line, project, { path, text: typed, version, isDraft }) {
    const site = openSite(line, project.id);
    const text = printable(storedText(typed));
    const old = line.store.notes.at(project.id, path);
    if (old?.text === text) return { said: `${path} is unchanged.` };
    if (version !== undefined && version !== old?.id)
      throw new Refusal(
        `${path} has ${old ? "changed" : "been filed or deleted"} since you opened it.`,
        old ? "Copy your text, and open it again." : "Copy your text into a new note.",
      );
    write(site, path, text);
    const said = `Saved ${path}.`;
    if (!isInInbox({ path })) return { said };
    if (!isDraft) return { said, taskId: callLibrarian(site) };
    dismissLibrarian(site);
    return { said: `${said} It is filed when you save it yourself, or close it.` };
  },
});

export const fileInbox = command({
  input: z.object({}),
  run(line, project) {
    if (!line.store.notes.all(project.id).some(isInInbox)) return { said: "The inbox is empty." };
    const taskId = callLibrarian(openSite(line, project.id));
    return { said: `The librarian files the inbox as #${taskId}.`, taskId };
  },
});

export const forgetNote = command({
  input: z.object({ path: z.string() }),
  run(line, project, { path }) {
    if (!line.store.notes.at(project.id, path))
      throw new Refusal(`Memory has no note ${path}.`, 'See its notes with "millwright memory".');
    write(openSite(line, project.id), path, null);
    return { said: `Deleted ${path}. The work branch's history keeps it.` };
  },
});
