import type { Command } from "commander";
import { noteAt, notesOf } from "../engine/api/views/memory";
import { addView, subcommand } from "./arguments";
import { withProject } from "./context";
import { readInput } from "./input";
import { applyCommand } from "./operator-commands";
import { print, printJson, printStyled, printWrapped, styled } from "./output";

function memory({ json }: { json?: boolean }): Promise<void> {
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

function showNote(path: string): Promise<void> {
  return withProject((context, projectId) =>
    print(noteAt(context.store, projectId, path).text.trimEnd()),
  );
}

async function saveNote(path: string, file: string): Promise<void> {
  await applyCommand("saveNote", { path, text: await readInput(file, "note") });
}

async function dropNote(words: string[]): Promise<void> {
  const typed = words.join(" ");
  await applyCommand("dropNote", { text: typed === "-" ? await readInput("-", "note") : typed });
}

export function addMemoryCommands(cli: Command): void {
  const notes = addView(
    cli,
    "memory",
    "list the notes that builders are given, and the inbox",
    memory,
  );
  subcommand(notes, "add", "drop a raw note in the inbox, for an agent to file in memory")
    .argument("<text...>", "or - for standard input")
    .action(dropNote);
  subcommand(notes, "show", "print a note")
    .argument("<path>", 'as "millwright memory" lists it')
    .action(showNote);
  subcommand(notes, "save", "write a note yourself, or replace one")
    .argument("<path>", "such as lessons/run-migrations-first.md")
    .argument("<file>", "its Markdown, or - for standard input")
    .action(saveNote);
}
