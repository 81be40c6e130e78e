import * as vscode from "vscode";
import { Refusal } from "../../core/refusal";
import { sendUnsent } from "../ballots/approval";
import type { TaskRef } from "../state/project";
import { inputBox } from "../state/prompts";
import { taskName } from "../state/text";
import { pickRef } from "./pickers";
import type { Uses } from "./services";

function isReply(argument: unknown): argument is vscode.CommentReply {
  return argument instanceof Object && "thread" in argument && "text" in argument;
}

function isThread(argument: unknown): argument is vscode.CommentThread {
  return argument instanceof Object && "uri" in argument && "comments" in argument;
}

export async function addComment({ comments }: Uses<"comments">, argument: unknown): Promise<void> {
  if (isReply(argument)) await comments.reply(argument);
}

/** For the keyboard. The editor's own key for a new comment does nothing in a multi-file diff. */
export async function commentOnLine({ comments }: Uses<"comments">): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor || !comments.taskAt(editor.document.uri))
    throw new Refusal(
      "The cursor is not in a task's diff.",
      'Run "Show Changes", and choose a line.',
    );
  const { line } = editor.selection.active;
  const box = { placeHolder: `A comment on line ${line + 1}` };
  const text = await inputBox(box);
  if (text?.trim()) await comments.add(editor.document.uri, line, text);
}

export async function deleteComment(
  { comments }: Uses<"comments">,
  argument: unknown,
): Promise<void> {
  if (isThread(argument)) await comments.drop([argument]);
}

function pickCommented({ workspace, comments }: Uses<"comments">): Promise<TaskRef | undefined> {
  const refs = workspace.tasks.filter((ref) => comments.unsentOn(ref).size > 0);
  return pickRef("task with unsent comments", refs, ({ task }) => taskName(task));
}

/** All of one task's comments go together, with the one that is being typed. */
export async function sendComments(services: Uses<"comments">, argument: unknown): Promise<void> {
  const { comments } = services;
  const thread = isReply(argument) ? argument.thread : argument;
  const ref = (isThread(thread) && comments.taskAt(thread.uri)) || (await pickCommented(services));
  if (!ref) return;
  await addComment(services, argument);
  await sendUnsent(services, ref);
}
