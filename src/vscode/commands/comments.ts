// The buttons on the threads of a task's diff.
import * as vscode from "vscode";
import { commentsMessage } from "../../core/changes/line-comments";
import { Refusal } from "../../core/refusal";
import { plural } from "../../core/text";
import type { TaskRef } from "../project";
import { inert, taskName } from "../text";
import { pickRef } from "./choices";
import type { Door } from "./door";
import { steer } from "./outcome";

function isReply(argument: unknown): argument is vscode.CommentReply {
  return argument instanceof Object && "thread" in argument && "text" in argument;
}

function isThread(argument: unknown): argument is vscode.CommentThread {
  return argument instanceof Object && "uri" in argument && "comments" in argument;
}

export async function addComment({ comments }: Door, argument: unknown): Promise<void> {
  if (isReply(argument)) await comments.reply(argument);
}

/** For the keyboard. The editor's own key for a new comment does nothing in a multi-file diff. */
export async function commentOnLine({ comments }: Door): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor || !comments.taskAt(editor.document.uri))
    throw new Refusal(
      "The cursor is not in a task's diff.",
      'Run "Show Changes", and choose a line.',
    );
  const { line } = editor.selection.active;
  const box = { placeHolder: `A comment on line ${line + 1}`, ignoreFocusOut: true };
  const text = await vscode.window.showInputBox(box);
  if (text?.trim()) await comments.add(editor.document.uri, line, text);
}

export async function deleteComment({ comments }: Door, argument: unknown): Promise<void> {
  if (isThread(argument)) await comments.drop([argument]);
}

function pickCommented({ workspace, comments }: Door): Promise<TaskRef | undefined> {
  const refs = workspace.tasks.filter((ref) => comments.unsentOn(ref).size > 0);
  return pickRef("task with unsent comments", refs, ({ task }) => taskName(task));
}

/** All of one task's comments go together, with the one that is being typed. */
export async function sendComments(door: Door, argument: unknown): Promise<void> {
  const { comments } = door;
  const thread = isReply(argument) ? argument.thread : argument;
  const ref = (isThread(thread) && comments.taskAt(thread.uri)) || (await pickCommented(door));
  if (!ref) return;
  await addComment(door, argument);
  await sendUnsent(door, ref);
}

export async function sendUnsent(
  door: Pick<Door, "workspace" | "comments">,
  ref: TaskRef,
): Promise<void> {
  const { comments } = door;
  const { project, task } = ref;
  const unsent = comments.unsentOn(ref);
  if (unsent.size === 0)
    throw new Refusal(`#${task.id} has no comments to send.`, "Write one first.");
  const text = commentsMessage([...unsent.values()]);
  const { said } = steer(door, project, "say", { id: task.id, text });
  await comments.drop(unsent.keys());
  void vscode.window.showInformationMessage(
    inert(`Sent ${plural(unsent.size, "comment")}. ${said}`),
  );
}
