import * as vscode from "vscode";
import { summaryOfTask } from "../../engine/views/tasks";
import type { Door } from "../commands/door";
import { steer } from "../commands/outcome";
import { SubjectTabs } from "../panels/subject-tabs";
import type { Project } from "../project";
import { taskName } from "../text";
import { type Request, requestSchema, type Returned, type View } from "./messages";
import { viewOf } from "./view";

type Whose = { project: Project; id: number };

function draftKey({ project, id }: Whose): string {
  return `reply ${project.key}/${id}`;
}

/** A tab for each task's proceedings. An unsent reply outlives its tab and a reload. */
export class Proceedings implements vscode.Disposable {
  readonly #tabs: SubjectTabs<Request, View, Returned>;

  constructor(
    private readonly door: Pick<Door, "log" | "workspace" | "plans">,
    extensionUri: vscode.Uri,
    private readonly drafts: vscode.Memento,
  ) {
    this.#tabs = new SubjectTabs(door, extensionUri, {
      name: "proceedings",
      title: "Proceedings",
      icon: "comment-discussion",
      requestSchema,
      read: (project, subject) => {
        const id = Number(subject);
        const view = viewOf(project, id, drafts.get(draftKey({ project, id }), ""));
        return { title: taskName(view), view };
      },
      answer: (request, project, id, post) =>
        this.#answer(request, { project, id: Number(id) }, post),
    });
  }

  show(project: Project, id: number): void {
    this.#tabs.show(project, id);
  }

  isVisible(project: Project, id: number): boolean {
    return this.#tabs.isVisible(project, id);
  }

  dispose(): void {
    this.#tabs.dispose();
  }

  #answer(request: Request, whose: Whose, post: (update: Returned) => void): unknown {
    const { project, id } = whose;
    switch (request.kind) {
      case "draft":
        return this.drafts.update(draftKey(whose), request.text || undefined);
      case "say":
        try {
          return steer(this.door, project, "say", { id, text: request.text });
        } catch (error) {
          post({ kind: "returned", text: request.text });
          throw error;
        }
      case "choose":
        return this.#choose(whose, request);
      case "run": {
        const old = { project, task: summaryOfTask(project.line, request.task) };
        const command = `millwright.${request.command}`;
        return vscode.commands.executeCommand(command, project.task(request.task) ?? old);
      }
    }
  }

  async #choose(
    { project, id }: Whose,
    { choice, ballot }: Request & { kind: "choose" },
  ): Promise<void> {
    if (!(await this.door.plans.mayGoOn(project, id))) return;
    if (ballot === null) steer(this.door, project, "choose", { id, choice });
    else steer(this.door, project, "vote", { ballot, option: choice });
  }
}
