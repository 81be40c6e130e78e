// The reply box of a task's pages. What is typed there outlives its tab and a reload.
import type * as vscode from "vscode";
import { applyCommand } from "../state/apply-command";
import type { Project } from "../state/project";
import type { Workspace } from "../state/workspace";
import type { ReplyNews, ReplyRequest } from "./messages";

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
