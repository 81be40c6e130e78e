import * as vscode from "vscode";
import { taskFilter } from "../../core/tasks/filter";
import { findFinished } from "../../engine/api/views/queue";
import type { Project, TaskRef } from "../state/project";

export class QueueFilter implements vscode.Disposable {
  #text = "";
  readonly #change = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#change.event;

  get text(): string {
    return this.#text;
  }

  set(text: string): void {
    this.#text = text.trim();
    this.#change.fire();
  }

  tasksOf(project: Project): TaskRef[] {
    if (this.#text === "") return project.tasks;
    const matches = taskFilter(this.#text);
    const open = project.tasks.filter(({ task }) => task.group !== "done" && matches(task));
    const finished = findFinished(project.context, project.id, this.#text);
    return [...open, ...finished.map((task) => ({ project, task }))];
  }

  /** Filters as the operator types. Enter keeps the filter, and Escape restores the previous one. */
  ask(): void {
    let kept = this.#text;
    const box = Object.assign(vscode.window.createInputBox(), {
      title: "Filter Queue",
      placeholder: "Words of a title, #12, a state, a workflow or a stream",
      value: kept,
    });
    box.onDidChangeValue((text) => this.set(text));
    box.onDidAccept(() => {
      kept = box.value;
      box.hide();
      void vscode.commands.executeCommand("millwright.queue.focus");
    });
    box.onDidHide(() => {
      this.set(kept);
      box.dispose();
    });
    box.show();
  }

  dispose(): void {
    this.#change.dispose();
  }
}
