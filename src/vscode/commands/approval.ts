// Approving a task's change, from a row, a page, a notice or a card.
import * as vscode from "vscode";
import { plural } from "../../core/text";
import { snapshotRead } from "../../engine/views/patches";
import type { TaskRef } from "../project";
import { sendUnsent } from "./comments";
import type { Door } from "./door";

const SEND = "Send Comments to Builder";
const DISCARD = "Discard Them and Approve";

/**
 * `cast` votes, with the snapshot that this window has shown, if any. It is not called if the
 * operator sends their comments instead, or backs out. If it throws, the comments are kept.
 */
export async function approveAsSeen(
  door: Pick<Door, "workspace" | "comments" | "diffs">,
  ref: TaskRef,
  cast: (shown: string | undefined) => void,
): Promise<void> {
  const { project, task } = ref;
  const unsent = door.comments.unsentOn(ref);
  if (unsent.size > 0) {
    const answer = await vscode.window.showWarningMessage(
      `#${task.id} has ${plural(unsent.size, "comment")} that you have not sent.`,
      { modal: true, detail: "Sending gives the builder another round. Nothing lands meanwhile." },
      SEND,
      DISCARD,
    );
    if (answer === SEND) await sendUnsent(door, ref);
    if (answer !== DISCARD) return;
  }
  const read = door.diffs.shownOf(project, task.id);
  cast(read && (await snapshotRead(project.line, task.id, read)));
  await door.comments.drop(unsent.keys());
}
