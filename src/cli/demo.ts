import { rmSync } from "node:fs";
import { Refusal } from "../core/refusal";
import { sheetOf } from "../core/scorecard/sheet";
import { createDemo, WATCHING_PACE_MS } from "../demo/demo";
import type { CommandResult } from "../engine/api/commands/command";
import { projectAt } from "../engine/api/commands/projects";
import { operate } from "../engine/api/commands/table";
import { type BallotView, openBallots } from "../engine/api/views/ballots";
import { periodNamed, scorecardOf } from "../engine/api/views/scorecard";
import { listTasks } from "../engine/api/views/tasks";
import { type HomeContext, openHomeContext } from "../engine/state/context";
import { defaultHomeRoot } from "../system/home";
import { printBallot } from "./ballots";
import { installation } from "./context";
import { print, printStyled, styled } from "./output";
import { runEngine, untilIdle } from "./run";
import { printSheet } from "./scorecard";
import { printRow } from "./tasks";

const TERMINAL_PACE_MS = 100;
const VETO_REASON = "Prices must line up on a receipt.";

/** Answers for the operator: vetoes a yellow ballot, and takes a red one's recommended option. */
function answer(context: HomeContext, projectId: number, ballot: BallotView): void {
  const tell = (command: string, { said }: CommandResult): void => {
    printStyled("\nThe demo answers for you: ", styled("bold", `millwright ${command}`));
    print(said);
  };
  const { id, colour, options } = ballot;
  print("");
  printBallot(ballot, context.now());
  if (colour === "yellow") {
    const result = operate(context, projectId, "veto", { ballot: id, reason: VETO_REASON });
    return tell(`veto ${id} --reason "${VETO_REASON}"`, result);
  }
  const option = options.find(({ isRecommended }) => isRecommended)?.id ?? "approve";
  tell(`vote ${id} ${option}`, operate(context, projectId, "vote", { ballot: id, option }));
}

export async function demo({ prepare }: { prepare?: boolean }): Promise<void> {
  const paceMs = prepare ? WATCHING_PACE_MS : TERMINAL_PACE_MS;
  const made = await createDemo(defaultHomeRoot(), installation, paceMs);
  if (prepare) return print(made.projectFolder);

  print("A sample project with four tasks. The engine, git and the checks are real.");
  print("The agents are scripted: no model is called and nothing is billed.\n");
  const context = await openHomeContext(made.homeRoot, installation);
  const project = await projectAt(context, made.projectFolder);
  await runEngine(context, untilIdle(context));
  for (const ballot of openBallots(context, project.id)) answer(context, project.id, ballot);
  print("");
  await runEngine(context, untilIdle(context));
  const tasks = listTasks(context, project.id);
  const card = scorecardOf(context, project.id, periodNamed("all", context.now()));
  context.close();

  print("");
  for (const task of tasks) printRow(task);
  if (tasks.some(({ state }) => state !== "done")) {
    throw new Refusal(
      "The demo did not land all its tasks.",
      `Run "millwright doctor" in ${made.projectFolder}.`,
    );
  }
  rmSync(made.root, { recursive: true, force: true });
  print('\nThis is what you would come back to, with "millwright scorecard":\n');
  printSheet(sheetOf(card), true);
  print('\nTo use it on your own repository, run "millwright init" there.');
}
