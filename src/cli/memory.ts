// A project's memory, as text.
import { noteAt, notesOf } from "../engine/api/views/memory";
import { withProject } from "./context";
import { readInput } from "./input";
import { print, printJson, printStyled, printWrapped, styled } from "./output";
import { steer } from "./steer";

export function memory({ json }: { json?: boolean }): Promise<void> {
  return withProject((context, projectId) => {
    const notes = notesOf(context.store, projectId);
    if (json) return printJson(notes);
    if (notes.length === 0)
      print('Memory is empty. Drop a note in with: millwright memory add "…"');
    for (const { path, title, tags, isConfirmed, isInInbox } of notes) {
      const marks = [...tags, ...(isConfirmed || isInInbox ? [] : ["unconfirmed"])];
      printStyled(styled("bold", path), styled("dim", `  ${marks.join(", ")}`.trimEnd()));
      printWrapped("  ", title);
    }
  });
}

export function showNote(path: string): Promise<void> {
  return withProject((context, projectId) =>
    print(noteAt(context.store, projectId, path).text.trimEnd()),
  );
}

export async function saveNote(path: string, file: string): Promise<void> {
  await steer("saveNote", { path, text: await readInput(file, "note") });
}

export async function dropNote(words: string[]): Promise<void> {
  const typed = words.join(" ");
  await steer("dropNote", { text: typed === "-" ? await readInput("-", "note") : typed });
}
