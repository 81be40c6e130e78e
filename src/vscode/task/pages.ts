import * as vscode from "vscode";
import { Refusal } from "../../core/refusal";
import { isChore } from "../../core/tasks/numbers";
import { changesOf } from "../../engine/api/views/changes";
import { sceneOf } from "../../engine/api/views/pictures";
import type { Diffs } from "../documents/diffs";
import { errorText } from "../panels/panel";
import type { Replies, TaskKey } from "../panels/replies";
import { SubjectTabs } from "../panels/subject-tabs";
import { allows, titledActions } from "../queue/actions";
import { applyCommand } from "../state/apply-command";
import type { Project, TaskName } from "../state/project";
import type { WindowContext } from "../state/workspace";
import { type Files, type News, type Request, requestSchema, type View } from "./messages";
import { viewOf } from "./view";

async function filesOf({ project, id }: TaskKey, stamp: string): Promise<Files> {
  try {
    return { kind: "files", stamp, files: (await changesOf(project.context, id))?.files ?? [] };
  } catch (error) {
    return { kind: "files", stamp, files: [], fault: errorText(error) };
  }
}

/** The tab that shows one task: its next step, its change, its proof and its rounds. */
export class TaskPages implements vscode.Disposable {
  readonly #tabs: SubjectTabs<Request, View, News>;

  constructor(
    private readonly services: WindowContext & { replies: Replies; diffs: Diffs },
    extensionUri: vscode.Uri,
  ) {
    this.#tabs = new SubjectTabs(services, extensionUri, {
      name: "task",
      title: "Task",
      icon: "note",
      isSingle: true,
      requestSchema,
      read: (project, subject) => {
        const id = Number(subject);
        const draft = services.replies.draftOf({ project, id });
        const view = viewOf(project.currentTask(id), draft);
        return { title: isChore({ id }) ? view.name : `Task ${id}`, view };
      },
      answer: (request, project, id) => this.#answer(request, { project, id: Number(id) }),
    });
  }

  show({ project, task }: TaskName, preserveFocus = false): void {
    this.#tabs.show(project, task.id, preserveFocus);
  }

  isVisible(project: Project, id: number): boolean {
    return this.#tabs.isVisible(project, id);
  }

  dispose(): void {
    this.#tabs.dispose();
  }

  /** Text in the reply box is the reason for a rejection, and is asked about before an approval. */
  async #run(task: TaskKey, request: Request & { kind: "run" }): Promise<unknown> {
    const { project, id } = task;
    const { replies } = this.services;
    const ref = project.currentTask(id);
    const action = titledActions.find((one) => one === request.action);
    if (!action || !allows(ref, action) || (ref.task.ballot?.id ?? null) !== request.ballot)
      throw new Refusal(`#${id} changed as you clicked, so nothing was done.`, "Look at it again.");
    const text = replies.draftOf(task).trim();
    const empty = (): void => this.#tabs.post(project, id, { kind: "taken" });
    if (text !== "" && action === "reject") {
      applyCommand(this.services, project, "say", { id, text });
      return empty();
    }
    if (text !== "" && action === "approve") {
      if (!(await replies.mayDiscard(task, true, empty))) return undefined;
      empty();
    }
    return vscode.commands.executeCommand(`millwright.${action}`, ref);
  }

  async #answer(request: Request, task: TaskKey): Promise<unknown> {
    const { project, id } = task;
    const post = (news: News): void => this.#tabs.post(project, id, news);
    switch (request.kind) {
      case "draft":
      case "say":
      case "followUp":
        return this.services.replies.answer(task, request, post);
      case "run":
        return this.#run(task, request);
      case "files":
        return post(await filesOf(task, request.stamp));
      case "openFile":
        return this.services.diffs.show(project.currentTask(id), request.path);
      case "pictures":
        return post({ ...request, ...sceneOf(project.context, request) });
    }
  }
}
