// The commands that have code of their own. The rest come from the engine's table of commands.
// Every name and flag is public: add freely, and rename or remove nothing.
import { Command, Option } from "commander";
import { sizes } from "../core/capacity/sizing";
import { add, amend, CONTRACT_HELP, plan } from "./add";
import { addView, dollarAmount, ID, integer, JSON_FLAG, repeated, subcommand } from "./arguments";
import { attach } from "./attach";
import { debts, ideas, suggestions } from "./backlog";
import { ballots, undo } from "./ballots";
import { boundaries } from "./boundaries";
import { installation } from "./context";
import { demo } from "./demo";
import { doctor, restore } from "./doctor";
import { drill } from "./drill";
import { addEngineCommands } from "./engine";
import { addEvaluateCommand } from "./evaluate";
import { importPlan } from "./import";
import { init } from "./init";
import { addIssueCommands } from "./issues";
import { jobs } from "./jobs";
import { addMapCommands } from "./map";
import { mcp } from "./mcp";
import { addMemoryCommands } from "./memory";
import { addOperatorCommands } from "./operator-commands";
import { run } from "./run";
import { scorecard } from "./scorecard";
import { submit } from "./submit";
import { diff, list, show } from "./tasks";
import { addTelegramCommands } from "./telegram";
import { periodArgument, quota, report } from "./usage";
import { addWorkerCommands } from "./workers";
import { workflow } from "./workflow";

function addWorkCommands(cli: Command): void {
  subcommand(cli, "init", "set up the project in this folder")
    .option("-y, --yes", "ask nothing: grant the hosts that set-up needs, and copy no ignored file")
    .action(init);
  subcommand(cli, "add", "queue a task")
    .argument("<title>")
    .addOption(new Option("--body <text>", "its description in Markdown").conflicts("bodyFile"))
    .option("--body-file <file>", "its description in Markdown, or - for standard input")
    .option("--workflow <name>", 'feature by default; "millwright workflow" lists them')
    .option("--item <name>", "a folder or project:NAME for a survey (repeatable)", repeated(String))
    .option("--priority <n>", "higher goes first; the default is 0", integer)
    .option(
      "--after <id>",
      "start once this task, of any project, has landed (repeatable)",
      repeated(integer),
    )
    .option(
      "--read <project>",
      "let it read another project's trunk (repeatable)",
      repeated(String),
    )
    .addOption(
      new Option("--size <size>", "overrides the rules that choose its model").choices(sizes),
    )
    .option("--budget-usd <dollars>", "replaces budget.taskUsd for this task", dollarAmount)
    .option("--stream <name>", "groups related tasks")
    .option("--onto <branch>", "build on this branch and land there; the default is trunk")
    .option("--criterion <text>", "an acceptance criterion (repeatable)", repeated(String))
    .option("--allow <kind:name>", "a permission (repeatable)", repeated(String))
    .option("--key <key>", "adding again with the same key returns the same task")
    .option("--fixes-trunk", "run although trunk's checks are red")
    .option(...JSON_FLAG)
    .addHelpText("after", CONTRACT_HELP)
    .action(add);
  subcommand(cli, "submit", "take a branch that is already written through the gates, and land it")
    .argument("<branch>")
    .option("--title <title>", "the default is the subject of its first commit")
    .option("--check-only", "report what the gates say, and land nothing")
    .option("--onto <branch>", "land it on this branch; the default is trunk")
    .option("--workflow <name>", "feature by default, or bugfix")
    .option("--criterion <text>", "an acceptance criterion (repeatable)", repeated(String))
    .option("--allow <kind:name>", "a permission (repeatable)", repeated(String))
    .option(...JSON_FLAG)
    .action(submit);
  subcommand(cli, "amend", "edit an open task: its title, description, criteria or permissions")
    .argument(...ID)
    .option("--title <title>", "replaces its title, and the subject of its commit")
    .addOption(new Option("--body <text>", "replaces its description").conflicts("bodyFile"))
    .option("--body-file <file>", "replaces its description; - is standard input")
    .option(
      "--criterion <text>",
      "together they replace its criteria (repeatable)",
      repeated(String),
    )
    .option("--allow <kind:name>", "adds a permission (repeatable)", repeated(String))
    .option("--onto <branch>", "moves it, with its work so far, to this branch")
    .addHelpText("after", CONTRACT_HELP)
    .action(amend);
  subcommand(cli, "run", "run the engine, or follow the one that is running")
    .option(
      "--until-idle",
      "exit once nothing can advance without a person or a wait of over a minute",
    )
    .action(run);
  subcommand(cli, "list", "list the open tasks and the last 50 that finished")
    .option("--all", "every finished task, retrospectives and validations too")
    .option(...JSON_FLAG)
    .action(list);
  addView(cli, "show", "show a task, its evidence and what is not verified", show).argument(...ID);
  subcommand(cli, "diff", "print a task's change: what landed, or its work so far")
    .argument(...ID)
    .action(diff);
  subcommand(cli, "attach", "watch a task's sessions live")
    .argument(...ID)
    .option("--session <id>", "watch this session alone, and stay open after it ends", integer)
    .action(attach);
}

function addDecisionCommands(cli: Command): void {
  addView(cli, "ballots", "list the open decisions", ballots);
  subcommand(cli, "undo", "revert a landed task through the merge queue, and build it again")
    .argument(...ID)
    .option("--reason <text>", "why; needed unless it is a dry run")
    .option("--no-rework", "only revert it")
    .option("--dry-run", "only show the later work that depended on it")
    .action(undo);
  addView(cli, "debts", "list what landed tasks left to fix", debts);
  addView(
    cli,
    "suggestions",
    "list the design rules and browser flows that you can keep",
    suggestions,
  );
}

function addPlanningCommands(cli: Command): void {
  addView(cli, "ideas", "list the ideas that have no plan yet", ideas);
  subcommand(cli, "plan", "print a task's plan as Markdown, or replace it before you approve it")
    .argument(...ID)
    .option("--file <file>", "the edited plan, or - for standard input")
    .action(plan);
  subcommand(cli, "import", "file a to-do list, a plan or a tracker's tasks as a stream")
    .argument("<file>", "Markdown, tasks.json or issues.jsonl, or - for standard input")
    .option("--dry-run", "show what would be filed and what is left out, and queue nothing")
    .option("--only <numbers>", "file only these tasks, such as 3,5-9, as --dry-run numbers them")
    .option("--stream <name>", "the default comes from the plan's title")
    .option("--onto <branch>", "build on this branch and land there; the default is trunk")
    .option(...JSON_FLAG)
    .action(importPlan);
  addView(
    cli,
    "workflow",
    "list the workflows, or show one with a task's place in it",
    workflow,
  ).argument("[which]", "a workflow's name or a task's number");
}

export function program(): Command {
  const cli = new Command("millwright")
    .description("Turns a queue of tasks into tested, reviewed commits.")
    .version(installation.version)
    .exitOverride();
  addWorkCommands(cli);
  addDecisionCommands(cli);
  addPlanningCommands(cli);
  addMapCommands(cli);
  addMemoryCommands(cli);
  addView(
    cli,
    "jobs",
    "list the scheduled jobs of every project, with their next and last runs",
    jobs,
  );
  addIssueCommands(cli);
  addTelegramCommands(cli);
  addWorkerCommands(cli);
  subcommand(
    cli,
    "scorecard",
    "show what has happened since you last looked, and what was not verified",
  )
    .option("--since <period>", 'such as 24h, 7d, 2026-03-01 or "all"')
    .option("--stream <name>", "only this stream, from its start")
    .option(...JSON_FLAG)
    .addOption(new Option("--markdown", "print Markdown, with the full lists").conflicts("json"))
    .action(scorecard);
  addView(cli, "quota", "show each channel's usage windows and today's spending", quota);
  subcommand(cli, "report", "show what landed and what it cost, over all projects")
    .option("--days <n>", 'the last so many days, or "all"', periodArgument, 30)
    .option(...JSON_FLAG)
    .addOption(new Option("--csv", "print one row for each task").conflicts("json"))
    .action(report);
  addView(cli, "boundaries", "list the boundaries that your uncommitted work crosses", boundaries);
  addView(cli, "doctor", "check the store, git, the config, the sandbox and each channel", doctor);
  subcommand(
    cli,
    "restore",
    "replace a damaged store with its latest sound copy, keeping the damaged file",
  )
    .argument("[copy]", "the name of another copy, or of one to replace a sound store with")
    .action((name?: string) => restore(name));
  subcommand(cli, "drill", "plant defects, and see whether the gates and your checks catch them")
    .option("--models", "try your models too; it states the most that can cost, and asks")
    .option("-y, --yes", "try your models too, and consent to the cost without being asked")
    .option(...JSON_FLAG)
    .action(drill);
  addEvaluateCommand(cli);
  subcommand(cli, "demo", "run a sample project with scripted agents; it needs no account")
    .option("--prepare", "only make the project and print its folder, to open in an editor")
    .action(demo);
  subcommand(cli, "mcp", "serve a chat over MCP, on standard input and output")
    .option("--plugin", "only write the plugin for Claude Code, and print how to add it")
    .action(mcp);
  addEngineCommands(cli);
  addOperatorCommands(cli);
  return cli;
}
