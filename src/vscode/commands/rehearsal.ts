// The rehearsal that follows setting up a project: its progress, its questions and how it ended.
import { once } from "node:events";
import * as vscode from "vscode";
import type { HomeContext } from "../../engine/state/context";
import type { SetupProposal } from "../../setup/proposal";
import type { SetupAnswer, SetupQuestion } from "../../setup/questions";
import { rehearse } from "../../setup/rehearsal";
import { pickOne } from "../state/prompts";
import { inert } from "../state/text";
import { inProgress } from "./progress";

/** It comes minutes later, so it must not take the keyboard. Only an error stays until it is answered. */
async function ask(question: SetupQuestion, signal: AbortSignal): Promise<SetupAnswer | undefined> {
  const { because, detail, answers } = question;
  const cancelled = once(signal, "abort").then(() => undefined);
  for (;;) {
    const notice = vscode.window.showErrorMessage(inert(because), "Choose…", "Show Output");
    const button = await Promise.race([notice, cancelled]);
    if (button === undefined) return undefined;
    if (button === "Show Output") {
      const output = await vscode.workspace.openTextDocument({ content: detail, language: "log" });
      await vscode.window.showTextDocument(output);
      continue;
    }
    const items = answers.map((answer) => ({
      label: inert(answer.label),
      detail: inert(answer.consequence),
      answer,
    }));
    const options = { title: "Set Up Millwright", placeHolder: because };
    const chosen = await pickOne(items, options);
    if (chosen) return chosen.answer;
  }
}

export async function rehearseInEditor(
  context: HomeContext,
  proposal: SetupProposal,
): Promise<void> {
  const rehearsal = await inProgress("Trying set-up and the checks", (signal, onActivity) =>
    rehearse(context, proposal, {
      signal,
      onActivity,
      ask(question) {
        onActivity("Waiting for your answer");
        return ask(question, signal);
      },
    }),
  );
  if (rehearsal.kind !== "passed") return;
  const text = ["Set-up and the checks pass in a worktree.", ...rehearsal.notes].join(" ");
  void vscode.window.showInformationMessage(inert(text));
}
