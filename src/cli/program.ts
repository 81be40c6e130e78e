// The command line's surface. It is public: add to it freely, and rename or remove nothing.
import { Argument, Command, Option } from "commander";
import { type Size, sizes } from "../core/capacity/sizing";
import { add, amend, CONTRACT_HELP } from "./add";
import { amount, BALLOT, DEBT, ID, JSON_FLAG, repeated, whole } from "./arguments";
import { attach } from "./attach";
import { ballots } from "./ballots";
import { boundaries } from "./boundaries";
import { installation } from "./context";
import { debts } from "./debts";
import { demo } from "./demo";
import { doctor } from "./doctor";
import { drill } from "./drill";
import { init } from "./init";
import { addIssueCommands } from "./issues";
import { addLearningCommands } from "./learning-commands";
import { addMapCommands } from "./map";
import { addPlanningCommands } from "./planning-commands";
import { quota } from "./quota";
import { periodArgument, report } from "./report";
import { restore } from "./restore";
import { run } from "./run";
import { scorecard } from "./scorecard";
import { show } from "./show";
import { steer } from "./steer";
import { addSuggestionCommands } from "./suggestions";
import { list } from "./tasks";
import { addTelegramCommands } from "./telegram";
import { undo } from "./undo";
import { addWorkerCommands } from "./workers";

function addWorkCommands(cli: Command): void {
  cli
    .command("init")
    .description("set up the project in this folder")
    .option("-y, --yes", "ask nothing: accept the sandbox grants, and copy no ignored file")
    .action(init);
  cli
    .command("add")
    .description("queue a task")
    .argument("<title>")
    .option("--body-file <file>", "its description in Markdown, or - for standard input")
    .option("--workflow <name>", 'feature by default; "millwright workflow" lists them')
    .option("--item <name>", "a folder or project:NAME for a survey (repeatable)", repeated(String))
    .option("--priority <n>", "higher goes first; the default is 0", whole)
    .option("--after <id>", "start once this task has landed (repeatable)", repeated(whole))
    .addOption(
      new Option("--size <size>", "overrides the rules that choose its model").choices(sizes),
    )
    .option("--budget-usd <dollars>", "replaces budget.taskUsd for this task", amount)
    .option("--stream <name>", "groups related tasks")
    .option("--criterion <text>", "an acceptance criterion (repeatable)", repeated(String))
    .option("--allow <kind:name>", "a permission (repeatable)", repeated(String))
    .option("--key <key>", "adding again with the same key returns the same task")
    .option("--fixes-trunk", "run although trunk's checks are red")
    .option(...JSON_FLAG)
    .addHelpText("after", CONTRACT_HELP)
    .action(add);
  cli
    .command("amend")
    .description("write a new version of an open task's contract")
    .argument(...ID)
    .option("--body-file <file>", "replaces its description; - is standard input")
    .option(
      "--criterion <text>",
      "together they replace its criteria (repeatable)",
      repeated(String),
    )
    .option("--allow <kind:name>", "adds a permission (repeatable)", repeated(String))
    .addHelpText("after", CONTRACT_HELP)
    .action(amend);
  cli
    .command("run")
    .description("run the engine, or follow the one that is running")
    .option(
      "--until-idle",
      "exit once nothing can advance without a person or a wait of over a minute",
    )
    .action(run);
  cli
    .command("list")
    .description("list the tasks")
    .option("--all", "finished retrospectives and validations too")
    .option(...JSON_FLAG)
    .action(list);
  cli
    .command("show")
    .description("show a task, its evidence and what is not verified")
    .argument(...ID)
    .option(...JSON_FLAG)
    .action(show);
  cli
    .command("attach")
    .description("watch a task's sessions live")
    .argument(...ID)
    .option("--session <id>", "watch this session alone, and stay open after it ends", whole)
    .action(attach);
}

function addSteeringCommands(cli: Command): void {
  cli
    .command("say")
    .description("send a message to a task's builder, or reply in its conversation")
    .argument(...ID)
    .argument("<text...>")
    .action((id: number, words: string[]) => steer("say", { id, text: words.join(" ") }));
  cli
    .command("cancel")
    .description("stop a task, keeping its work")
    .argument(...ID)
    .action((id: number) => steer("cancel", { id }));
  cli
    .command("retry")
    .description("put a stopped task back in the queue")
    .argument(...ID)
    .action((id: number) => steer("retry", { id }));
  cli
    .command("priority")
    .description("change a task's priority")
    .argument(...ID)
    .argument("<n>", "higher goes first", whole)
    .action((id: number, priority: number) => steer("prioritise", { id, priority }));
  cli
    .command("size")
    .description("choose how strong a model builds a task")
    .argument(...ID)
    .addArgument(new Argument("<size>").choices(sizes))
    .action((id: number, size: Size) => steer("resize", { id, size }));
  cli
    .command("budget")
    .description("set what a task may spend in all")
    .argument(...ID)
    .argument("<dollars>", "such as 25", amount)
    .action((id: number, usd: number) => steer("budget", { id, usd }));
  cli
    .command("after")
    .description("replace what a task depends on")
    .argument(...ID)
    .argument("[others...]", "the tasks that must land first", repeated(whole))
    .action((id: number, after: number[]) => steer("depend", { id, after }));
  cli
    .command("fixes-trunk")
    .description("let a task run although trunk's checks are red")
    .argument(...ID)
    .action((id: number) => steer("fixTrunk", { id }));
  cli
    .command("pause")
    .description("start and land nothing more in this project")
    .action(() => steer("pause", {}));
  cli
    .command("resume")
    .description("undo a pause, and try paused channels again")
    .action(() => steer("resume", {}));
}

function addDecisionCommands(cli: Command): void {
  cli
    .command("ballots")
    .description("list the open decisions")
    .option(...JSON_FLAG)
    .action(ballots);
  cli
    .command("vote")
    .description("answer a ballot")
    .argument(...BALLOT)
    .argument("<option>", 'its name, as "millwright ballots" shows it')
    .action((ballot: number, option: string) => steer("vote", { ballot, option }));
  cli
    .command("veto")
    .description("take back what a yellow ballot let go ahead, even if it has landed")
    .argument(...BALLOT)
    .requiredOption("--reason <text>", "the builder reworks the change with this")
    .action((ballot: number, { reason }: { reason: string }) => steer("veto", { ballot, reason }));
  cli
    .command("undo")
    .description("revert a landed task through the merge queue, and build it again")
    .argument(...ID)
    .option("--reason <text>", "why; needed unless it is a dry run")
    .option("--no-rework", "only revert it")
    .option("--dry-run", "only show the later work that depended on it")
    .action(undo);
  const backlog = cli
    .command("debts")
    .description("list what landed tasks left to put right")
    .option(...JSON_FLAG)
    .action(debts);
  backlog
    .command("queue")
    .description("make a task of a debt")
    .argument(...DEBT)
    .action((debt: number) => steer("queueDebt", { debt }));
  backlog
    .command("drop")
    .description("take a debt off the list")
    .argument(...DEBT)
    .action((debt: number) => steer("dropDebt", { debt }));
}

export function program(): Command {
  const cli = new Command("millwright")
    .description("Turns a queue of tasks into tested, reviewed commits.")
    .version(installation.version)
    .exitOverride();
  addWorkCommands(cli);
  addSteeringCommands(cli);
  addDecisionCommands(cli);
  addSuggestionCommands(cli);
  addPlanningCommands(cli);
  addMapCommands(cli);
  addLearningCommands(cli);
  addIssueCommands(cli);
  addTelegramCommands(cli);
  addWorkerCommands(cli);
  cli
    .command("scorecard")
    .description("show what has happened since you last looked, and what was not verified")
    .option("--since <period>", 'such as 24h, 7d, 2026-03-01 or "all"')
    .option("--stream <name>", "only this stream, from its start")
    .option(...JSON_FLAG)
    .addOption(new Option("--markdown", "print Markdown, with the full lists").conflicts("json"))
    .action(scorecard);
  cli
    .command("quota")
    .description("show each channel's usage windows and today's spending")
    .option(...JSON_FLAG)
    .action(quota);
  cli
    .command("report")
    .description("show what landed and what it cost, over all projects")
    .option("--days <n>", 'the last so many days, or "all"', periodArgument, 30)
    .option(...JSON_FLAG)
    .addOption(new Option("--csv", "print one row for each task").conflicts("json"))
    .action(report);
  cli
    .command("boundaries")
    .description("list the boundaries that your uncommitted work crosses")
    .option(...JSON_FLAG)
    .action(boundaries);
  cli
    .command("doctor")
    .description("check the store, git, the config, the sandbox and each channel")
    .option(...JSON_FLAG)
    .action(doctor);
  cli
    .command("restore")
    .description("replace a damaged store with its latest sound copy, keeping the damaged file")
    .argument("[copy]", "the name of another copy, or of one to replace a sound store with")
    .action((name?: string) => restore(name));
  cli
    .command("drill")
    .description("plant defects, and see whether the gates and your checks catch them")
    .option("--models", "try your models too; it states the most that can cost, and asks")
    .option("-y, --yes", "try your models too, and consent to the cost without being asked")
    .option(...JSON_FLAG)
    .action(drill);
  cli
    .command("demo")
    .description("run a sample project with scripted agents; it needs no account")
    .option("--prepare", "only make the project and print its folder, to open in an editor")
    .action(demo);
  return cli;
}
