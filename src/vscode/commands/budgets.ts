// The commands that raise a budget.
import * as vscode from "vscode";
import { costText, dollars } from "../../core/capacity/cost";
import { limitOf, raiseSharedBudget } from "../../engine/api/commands/settings";
import { applyCommand, showResult } from "../state/apply-command";
import type { Project, RowData, TaskRef } from "../state/project";
import { inputBox } from "../state/prompts";
import { inert, taskName } from "../state/text";
import type { WindowContext } from "../state/workspace";

async function askDollars(box: vscode.InputBoxOptions): Promise<number | undefined> {
  const answer = await inputBox({
    ...box,
    validateInput: (text) =>
      /^\s*\$?\d+(\.\d+)?\s*$/.test(text) ? undefined : "Type an amount, such as 25.",
  });
  return answer ? Number(answer.replace("$", "")) : undefined;
}

export async function setBudget(
  services: WindowContext,
  { project, task }: TaskRef,
): Promise<void> {
  const usd = await askDollars({
    title: inert(taskName(task), 80),
    placeHolder: "Dollars that it may spend in all",
    prompt: `So far: ${costText(task.cost)}.`,
  });
  if (usd !== undefined) applyCommand(services, project, "budget", { id: task.id, usd });
}

const PLACEHOLDERS = {
  "budget.dailyUsd": "Dollars a day, for all tasks",
  "budget.streamUsd": "Dollars for each stream of tasks",
  "autoQueue.dailyUsd": "Dollars a day, for the tasks that Millwright files itself",
};

/** The shared budget that stops the task, or else the daily one. */
export async function raiseBudget(
  services: WindowContext,
  { context }: Project,
  { task }: RowData,
): Promise<void> {
  const setting = task?.budget ?? "budget.dailyUsd";
  const usd = await askDollars({
    title: "Raise Budget",
    placeHolder: PLACEHOLDERS[setting],
    prompt: `It is ${dollars(limitOf(context, setting))} now. The new amount stays, as ${setting} in your settings.`,
  });
  if (usd !== undefined) showResult(services, raiseSharedBudget(context, setting, usd));
}
