import * as vscode from "vscode";
import { REPLY } from "../../core/workflows/workflow";
import { takesReply } from "../../engine/api/commands/choose";
import type { CommandResult } from "../../engine/api/commands/command";
import type { CommandInput, CommandName } from "../../engine/api/commands/table";
import type { Plans } from "../documents/edits";
import type { ReplyNews } from "../panels/messages";
import type { Replies, TaskKey } from "../panels/replies";
import { SubjectTabs } from "../panels/subject-tabs";
import { applyCommand } from "../state/apply-command";
import type { Project } from "../state/project";
import { taskName } from "../state/text";
import type { WindowContext, Workspace } from "../state/workspace";
import { type Request, requestSchema, type View } from "./messages";
import { viewOf } from "./view";

/** A tab for each task's discussion. */
export class DiscussionTabs implements vscode.Disposable {
  readonly #tabs: SubjectTabs<Request, View, ReplyNews>;

  constructor(
    private readonly services: WindowContext & { plans: Plans; replies: Replies },
    extensionUri: vscode.Uri,
  ) {
    this.#tabs = new SubjectTabs(services, extensionUri, {
      name: "discussion",
      title: "Discussion",
      icon: "comment-discussion",
      requestSchema,
      read: (project, subject) => {
        const id = Number(subject);
        const view = viewOf(project, id, services.replies.draftOf({ project, id }));
        return { title: taskName(view), view };
      },
      answer: (request, project, id) => this.#answer(request, { project, id: Number(id) }),
    });
  }

  show(project: Project, id: number): void {
    this.#tabs.show(project, id);
  }

  isVisible(project: Project, id: number): boolean {
    return this.#tabs.isVisible(project, id);
  }

  /**
   * Calls `cast`, with the draft reply if the next phase can read it, unless the operator goes back
   * to an unsubmitted plan edit or reply. If `cast` throws, the draft is kept.
   */
  async choose(target: TaskKey, choice: string, cast: (reply?: string) => void): Promise<void> {
    const { project, id } = target;
    if (!(await this.services.plans.mayGoOn(project, id))) return;
    const text = this.services.replies.draftOf(target).trim();
    if (text === "") return cast();
    const canSend = project.task(id)?.task.choices.includes(REPLY) === true;
    if (takesReply(project.context, id, choice)) cast(text);
    else if (
      await this.services.replies.mayDiscard(target, canSend, () => this.#clearDraft(target))
    )
      cast();
    else return;
    await this.#clearDraft(target);
  }

  dispose(): void {
    this.#tabs.dispose();
  }

  #answer(request: Request, target: TaskKey): unknown {
    const { project, id } = target;
    switch (request.kind) {
      case "draft":
      case "say":
      case "followUp":
        return this.services.replies.answer(target, request, (news) =>
          this.#tabs.post(project, id, news),
        );
      case "choose": {
        const { choice, ballot } = request;
        return this.choose(target, choice, (reply) => {
          if (ballot === null)
            applyCommand(this.services, project, "choose", { id, choice, reply });
          else applyCommand(this.services, project, "vote", { ballot, option: choice, reply });
        });
      }
      case "run":
        return vscode.commands.executeCommand(
          `millwright.${request.command}`,
          project.currentTask(request.task),
        );
    }
  }

  async #clearDraft(target: TaskKey): Promise<void> {
    this.#tabs.post(target.project, target.id, { kind: "taken" });
    await this.services.replies.keep(target, "");
  }
}

/** Applies a command that starts a task, and opens the task's discussion if it has one. */
export function applyAndOpen<Name extends CommandName>(
  services: { workspace: Workspace; discussions: DiscussionTabs },
  project: Project,
  name: Name,
  input: CommandInput<Name>,
): CommandResult {
  const result = applyCommand(services, project, name, input);
  const { taskId } = result;
  if (taskId && project.hasDiscussion(taskId)) services.discussions.show(project, taskId);
  return result;
}
