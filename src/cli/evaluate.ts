// `evaluate`: tries the models on the repository's own history, and prints the figures.
import { resolve } from "node:path";
import type { Command } from "commander";
import { type Evaluation, USUAL_CASES } from "../core/evaluation/shape";
import {
  CAUTION,
  headline,
  leftOutLines,
  notTriedLines,
  progressWords,
  routeWords,
  subheading,
  tablesOf,
} from "../core/evaluation/wording";
import { Refusal } from "../core/refusal";
import { legendFor } from "../core/report/wording";
import { operate } from "../engine/api/commands/table";
import { evaluationOf } from "../engine/api/views/evaluation";
import { costOfEvaluation } from "../evaluation/entrants";
import { evaluate } from "../evaluation/evaluate";
import { finishStopping } from "../evaluation/stop";
import { integer, JSON_FLAG, repeated, subcommand } from "./arguments";
import { withProject } from "./context";
import { consents } from "./input";
import { print, printError, printJson, printStyled, printWrapped, styled } from "./output";
import { interruption, showActivity } from "./progress";
import { printTable } from "./usage";

type Flags = { commits: number; model?: string[]; roles?: string } & Partial<
  Record<"yes" | "wait" | "last" | "json", boolean>
>;

function printList(title: string, lines: string[]): void {
  if (lines.length > 0) printStyled("\n", styled("bold", title));
  for (const line of lines) printWrapped("  ", line);
}

function printEvaluation(evaluation: Evaluation): void {
  const { state, advice, appliedRoutes, spotChecks } = evaluation;
  printStyled(styled("bold", headline(evaluation)), "\n", styled("dim", subheading(evaluation)));
  if (state !== "done")
    printWrapped(
      "",
      `${state === "running" ? "It is still running. " : ""}${progressWords(evaluation)}`,
    );
  const tables = tablesOf(evaluation);
  for (const table of tables) printTable(table);
  printList("Routes", [
    ...advice.sentences,
    ...advice.routes.map(
      (route) => `Proposed: ${routeWords(route)}. To take that, run "millwright evaluate apply".`,
    ),
    ...appliedRoutes.map(
      (route) => `In use: ${routeWords(route)}. To go back, run "millwright evaluate undo".`,
    ),
  ]);
  printList(
    "On the sample project",
    spotChecks.map(
      ({ isPassed, subject, text }) => `${isPassed ? "ok" : "FAIL"} ${subject}: ${text}`,
    ),
  );
  printList("Not tried", notTriedLines(evaluation));
  printList("Left out", leftOutLines(evaluation.leftOut));
  print("");
  for (const line of [CAUTION, ...legendFor(tables.flatMap(({ rows }) => rows))])
    printWrapped("", line);
}

function showLast({ json }: Flags): Promise<void> {
  return withProject((context, projectId) => {
    const evaluation = evaluationOf(context, projectId);
    if (!evaluation)
      throw new Refusal("This project has not been evaluated.", 'Run "millwright evaluate".');
    (json ? printJson : printEvaluation)(evaluation);
  });
}

function run({ commits, model = [], roles, yes = false, wait, json }: Flags): Promise<void> {
  const wanted = { commits, models: model, roles: roles === undefined ? null : resolve(roles) };
  return withProject(async (context, projectId) => {
    if (!(await consents(costOfEvaluation(context, projectId, wanted), yes))) return;
    const evaluation = await evaluate(context, projectId, wanted, {
      signal: interruption(),
      waits: wait === true || process.stdin.isTTY,
      onActivity: showActivity,
      onNews(text) {
        showActivity("");
        printError(text);
      },
    }).finally(() => showActivity(""));
    if (evaluation?.state !== "done")
      throw new Refusal(
        "The evaluation was stopped. What it has found is kept.",
        "Run it again to go on from here.",
      );
    (json ? printJson : printEvaluation)(evaluation);
  }, "recordsPath");
}

function stop(): Promise<void> {
  return withProject(async (context, projectId) => {
    print(operate(context, projectId, "stopEvaluation", {}).said);
    await finishStopping(context, projectId);
  }, "writes");
}

export function addEvaluateCommand(cli: Command): void {
  const command = subcommand(
    cli,
    "evaluate",
    "try your models on this repository's history; it states the most that can cost, and asks",
  )
    .option("--commits <n>", "how many cases to look for", integer, USUAL_CASES)
    .option("--model <name>", "by default, those on your routes (repeatable)", repeated(String))
    .option("--roles <folder>", "also try these roles and workflows, against the project's")
    .option("-y, --yes", "consent to the cost without being asked")
    .option("--wait", "wait for quota and budget, as it does at a terminal")
    .option("--last", "only show the latest evaluation, even while it runs")
    .option(...JSON_FLAG)
    .action((flags: Flags) => (flags.last ? showLast(flags) : run(flags)));
  subcommand(command, "stop", "stop it, and keep what it has found").action(stop);
}
