// Approving a task's change, and dealing with the operator's unsent comments on it first.
import * as vscode from "vscode";
import { commentsMessage } from "../../core/changes/line-comments";
import { Refusal } from "../../core/refusal";
import { plural } from "../../core/text";
import { snapshotRead } from "../../engine/api/views/changes";
import type { Comments } from "../comments/comments";
import type { Diffs } from "../documents/diffs";
import { applyCommand, askToChoose } from "../state/apply-command";
import type { TaskRef } from "../state/project";
import { inert } from "../state/text";
import type { Workspace } from "../state/workspace";

export async function sendUnsent(
  services: { workspace: Workspace; comments: Comments },
  ref: TaskRef,
): Promise<void> {
  const { comments } = services;
  const { project, task } = ref;
  const unsent = comments.unsentOn(ref);
  if (unsent.size === 0)
    throw new Refusal(`#${task.id} has no comments to send.`, "Write one first.");
  const text = commentsMessage([...unsent.values()]);
  const { said } = applyCommand(services, project, "say", { id: task.id, text });
  await comments.drop(unsent.keys());
  const sent = `Sent ${plural(unsent.size, "comment")}. ${said}`;
  void vscode.window.showInformationMessage(inert(sent));
}

const SEND = "Send Comments to Builder";
const DISCARD = "Discard Them and Approve";

/**
 * Calls `cast` with the snapshot that this window has shown, if any, unless the operator sends
 * their comments instead or cancels. If `cast` throws, the comments are kept.
 */
export async function approveAsSeen(
  services: { workspace: Workspace; comments: Comments; diffs: Diffs },
  ref: TaskRef,
  cast: (shown: string | undefined) => void,
): Promise<void> {
  const { project, task } = ref;
  const unsent = services.comments.unsentOn(ref);
  if (unsent.size > 0) {
    const question = `#${task.id} has ${plural(unsent.size, "comment")} that you have not sent.`;
    const detail = "Sending gives the builder another round. Nothing lands meanwhile.";
    const answer = await askToChoose(question, detail, SEND, DISCARD);
    if (answer === SEND) await sendUnsent(services, ref);
    if (answer !== DISCARD) return;
  }
  const read = services.diffs.shownOf(project, task.id);
  cast(read && (await snapshotRead(project.context, task.id, read)));
  await services.comments.drop(unsent.keys());
}
