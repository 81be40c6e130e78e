// The part of the command line for memory and scheduled jobs. It is public, like the rest.
import type { Command } from "commander";
import { JSON_FLAG } from "./arguments";
import { jobs } from "./jobs";
import { dropNote, memory, saveNote, showNote } from "./memory";
import { steer } from "./steer";

const PATH = ["<path>", 'as "millwright memory" lists it'] as const;

export function addLearningCommands(cli: Command): void {
  const notes = cli
    .command("memory")
    .description("list the notes that builders are given, and the inbox")
    .option(...JSON_FLAG)
    .action(memory);
  notes
    .command("add")
    .description("drop a raw note in the inbox, for the librarian to file")
    .argument("<text...>", "or - for standard input")
    .action(dropNote);
  notes
    .command("show")
    .description("print a note")
    .argument(...PATH)
    .action(showNote);
  notes
    .command("save")
    .description("write a note yourself, or replace one")
    .argument("<path>", "such as lessons/run-migrations-first.md")
    .argument("<file>", "its Markdown, or - for standard input")
    .action(saveNote);
  notes
    .command("forget")
    .description("delete a note")
    .argument(...PATH)
    .action((path: string) => steer("forgetNote", { path }));
  cli
    .command("jobs")
    .description("list the scheduled jobs of every project, with their next and last runs")
    .option(...JSON_FLAG)
    .action(jobs)
    .command("run")
    .description("run a job now")
    .argument("<name>")
    .action((name: string) => steer("runJob", { name }));
}
