// The part of the command line that comes before building. It is public, like the rest.
import type { Command } from "commander";
import { BALLOT, ID, IDEA, JSON_FLAG } from "./arguments";
import { ideas } from "./ideas";
import { importPlan, plan } from "./plans";
import { steer } from "./steer";
import { workflow } from "./workflow";

function addIdeaCommands(cli: Command): void {
  const group = cli
    .command("ideas")
    .description("list the ideas that have no plan yet")
    .option(...JSON_FLAG)
    .action(ideas);
  group
    .command("add")
    .description("note an idea; it costs nothing")
    .argument("<text...>")
    .action((words: string[]) => steer("addIdea", { text: words.join(" ") }));
  group
    .command("open")
    .description("start an idea's conversation")
    .argument(...IDEA)
    .action((idea: number) => steer("openIdea", { idea }));
  group
    .command("queue")
    .description("make a task of an idea as it stands")
    .argument(...IDEA)
    .action((idea: number) => steer("queueIdea", { idea }));
  group
    .command("drop")
    .description("take an idea off the list, and end its conversation")
    .argument(...IDEA)
    .action((idea: number) => steer("dropIdea", { idea }));
}

export function addPlanningCommands(cli: Command): void {
  addIdeaCommands(cli);
  cli
    .command("refine")
    .description("cancel a vague task, and talk it through into a plan")
    .argument(...ID)
    .action((id: number) => steer("refine", { id }));
  cli
    .command("choose")
    .description("take one of the choices that a task waits for")
    .argument(...ID)
    .argument("<choice>", 'such as "specify", which turns a conversation into a plan')
    .action((id: number, choice: string) => steer("choose", { id, choice }));
  cli
    .command("plan")
    .description("print a task's plan as Markdown, or replace it before you approve it")
    .argument(...ID)
    .option("--file <file>", "the edited plan, or - for standard input")
    .action(plan);
  cli
    .command("import")
    .description("file a Markdown checklist or plan as a stream of tasks")
    .argument("<file>", "or - for standard input")
    .option("--stream <name>", "the default comes from the plan's title")
    .option(...JSON_FLAG)
    .action(importPlan);
  cli
    .command("board")
    .description("have several models argue against an option before you vote for it")
    .argument(...BALLOT)
    .argument("[option]", "the default is the recommended one")
    .action((ballot: number, option?: string) => steer("convene", { ballot, option }));
  cli
    .command("workflow")
    .description("list the workflows, or show one with a task's place in it")
    .argument("[which]", "a workflow's name or a task's number")
    .option(...JSON_FLAG)
    .action(workflow);
}
