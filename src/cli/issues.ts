import type { Command } from "commander";
import { Refusal } from "../core/refusal";
import { importIssues } from "../engine/api/commands/forge";
import { operate } from "../engine/api/commands/table";
import { issuesOf } from "../engine/api/views/forge";
import { addView, integer, JSON_FLAG, repeated, subcommand } from "./arguments";
import { withProject } from "./context";
import { mentionIdleEngine } from "./engine-notice";
import { print, printJson } from "./output";

type ImportFlags = { label?: string; watch?: boolean; trust?: boolean; json?: boolean };

function list({ json }: { json?: boolean }): Promise<void> {
  return withProject((context, projectId) => {
    const view = issuesOf(context.store, projectId);
    if (json) return printJson(view);
    const { issues, watchedLabel, fault } = view;
    for (const { number, url, task, idea } of issues) {
      const own = task === null ? `idea ${idea}` : `task #${task}`;
      print(number === null ? `To be filed: ${own}` : `Issue ${number} is ${own}: ${url}`);
    }
    if (issues.length === 0) print('None yet. Queue some with "millwright issues import".');
    if (watchedLabel !== null)
      print(`Issues labelled "${watchedLabel}" are imported as they appear.`);
    if (fault) print(`${fault.because}\nNext: ${fault.next}`);
  });
}

function refuseMisuse(numbers: number[], { label, watch, trust }: ImportFlags): void {
  const misuse = (because: string, next: string): Refusal => new Refusal(because, next, "input");
  if (numbers.length === 0 && label === undefined)
    throw misuse("No issue was named.", 'Give their numbers, or "--label".');
  if (watch && label === undefined) throw misuse("There is no label to watch.", 'Add "--label".');
  if (trust && label !== undefined)
    throw misuse("You can only vouch for issues that you have read.", "Name them by number.");
}

function runImport(numbers: number[], flags: ImportFlags): Promise<void> {
  refuseMisuse(numbers, flags);
  const { label, watch, trust: isTrusted, json } = flags;
  return withProject(async (context, projectId) => {
    const results = await importIssues(context, projectId, { numbers, label, isTrusted });
    const watching = watch && operate(context, projectId, "watchLabel", { label: label ?? null });
    // Only skipping an issue that was named by number counts as a failure.
    if (results.some(({ number, task }) => task === null && numbers.includes(number)))
      process.exitCode = 1;
    if (json) return printJson(results);
    for (const { said } of results) print(said);
    if (results.length === 0) print(`No open issue has the label "${label}".`);
    if (watching) print(watching.said);
    if (watching || results.some(({ isNew }) => isNew)) mentionIdleEngine(context);
  }, "recordsPath");
}

export function addIssueCommands(cli: Command): void {
  const issues = addView(
    cli,
    "issues",
    "list the forge's issues that were imported or filed",
    list,
  );
  subcommand(issues, "import", "queue issues as tasks, once each")
    .argument("[numbers...]", "the issues' numbers", repeated(integer))
    .option("--label <name>", "every open issue with this label")
    .option("--watch", "and those that get the label later")
    .option("--trust", "you have read them, and vouch for authors with no write access")
    .option(...JSON_FLAG)
    .action((numbers: number[], _flags, command: Command) =>
      runImport(numbers, command.optsWithGlobals()),
    );
}
