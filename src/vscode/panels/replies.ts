// The reply box of a task's pages. What is typed there outlives its tab and a reload.
import type * as vscode from "vscode";
import { applyCommand, askToChoose } from "../state/apply-command";
import type { Project } from "../state/project";
import { inert } from "../state/text";
import type { Workspace } from "../state/workspace";
import type { ReplyNews, ReplyRequest } from "./messages";

const SEND = "Send It Instead";
const DISCARD = "Discard It and Go On";

export type TaskKey = { project: Project; id: number };

const keyOf = ({ project, id }: TaskKey): string => `reply ${project.key}/${id}`;

export class Replies {
  constructor(
    private readonly workspace: Workspace,
    private readonly memory: vscode.Memento,
  ) {}

  draftOf(task: TaskKey): string {
    return this.memory.get(keyOf(task), "");
  }

  keep(task: TaskKey, text: string): Thenable<void> {
    return this.memory.update(keyOf(task), text || undefined);
  }

  /**
   * Asks about a draft that a choice would leave unread, and returns whether to make the choice
   * anyway. If it is sent instead, `onSent` is to empty its box.
   */
  async mayDiscard(task: TaskKey, canSend: boolean, onSent: () => unknown): Promise<boolean> {
    const text = this.draftOf(task).trim();
    const detail = `After this choice nobody would read it:\n${inert(text, 300)}`;
    const answers = canSend ? [SEND, DISCARD] : [DISCARD];
    const answer = await askToChoose("Your reply is not sent yet.", detail, ...answers);
    if (answer === SEND) {
      applyCommand({ workspace: this.workspace }, task.project, "say", { id: task.id, text });
      await onSent();
    }
    return answer === DISCARD;
  }

  /** If the engine refuses the text, it goes back to the page through `post`. */
  answer(task: TaskKey, { kind, text }: ReplyRequest, post: (news: ReplyNews) => void): unknown {
    if (kind === "draft") return this.keep(task, text);
    try {
      return applyCommand({ workspace: this.workspace }, task.project, kind, { id: task.id, text });
    } catch (error) {
      post({ kind: "returned", text });
      throw error;
    }
  }
}
