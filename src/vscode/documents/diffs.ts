// Tracks the diffs that this window has shown, and marks those that a later round has outdated.
import * as vscode from "vscode";
import * as z from "zod";
import { Refusal } from "../../core/refusal";
import { changesOf, latestPatch, type Patch, patchBetween } from "../../engine/api/views/changes";
import { summaryOfTask } from "../../engine/api/views/tasks";
import type { Project, TaskName } from "../state/project";
import type { WindowContext } from "../state/workspace";
import { changedFileAt, closeDiffs, openDiff } from "./changes";

const SHOWN = "shownPatches";
const MAX_REMEMBERED = 500;
const OUTDATED = 'The task has changed since this diff was opened. Run "Show Changes" again.';

const patchSchema = z.object({ commit: z.string(), key: z.string() });
const shownSchema = z.array(z.tuple([z.string(), patchSchema])).catch([]);

const nameOf = (project: Project, id: number): string => `${project.key}/${id}`;

export class Diffs implements vscode.Disposable {
  /** By task, the patch that was opened last. It outlives a reload, as the diff's tab does. */
  readonly #shown: Map<string, Patch>;
  /** By task, so that git is asked once for each snapshot. */
  readonly #latest = new Map<string, Patch | undefined>();
  readonly #faded = vscode.window.createTextEditorDecorationType({ opacity: "0.45" });
  readonly #label = vscode.window.createTextEditorDecorationType({
    before: {
      contentText: "Outdated",
      margin: "0 1em 0 0",
      color: new vscode.ThemeColor("statusBarItem.warningForeground"),
      backgroundColor: new vscode.ThemeColor("statusBarItem.warningBackground"),
    },
  });
  readonly #subscription: vscode.Disposable;
  #marking = Promise.resolve();

  constructor(
    private readonly services: WindowContext,
    private readonly memory: vscode.Memento,
  ) {
    this.#shown = new Map(shownSchema.parse(memory.get(SHOWN)));
    const markAll = (): void => vscode.window.visibleTextEditors.forEach((one) => this.#mark(one));
    this.#subscription = vscode.Disposable.from(
      this.#faded,
      this.#label,
      services.workspace.onDidChange(markAll),
      vscode.window.onDidChangeVisibleTextEditors(markAll),
      vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => this.#mark(textEditor)),
    );
  }

  /** Opens the task's diff, and closes any outdated one. The file `first` goes to the top. */
  async show(ref: TaskName, first?: string): Promise<void> {
    const { project, task } = ref;
    const hasLanded = summaryOfTask(project.context, task.id).commit !== null;
    const changes = await changesOf(project.context, task.id);
    if (!changes || changes.files.length === 0)
      throw new Refusal(`#${task.id} has changed nothing yet.`, "Look again after its next round.");
    changes.files.sort((a, b) => Number(b.path === first) - Number(a.path === first));
    if (first !== undefined) await closeDiffs(ref);
    if (hasLanded) return openDiff(ref, changes);

    const patch = await patchBetween(project.context, project.id, changes);
    if (this.shownOf(project, task.id)?.key !== patch.key) await closeDiffs(ref);
    await openDiff(ref, changes, patch.key);
    this.#shown.delete(nameOf(project, task.id));
    this.#shown.set(nameOf(project, task.id), patch);
    await this.memory.update(SHOWN, [...this.#shown].slice(-MAX_REMEMBERED));
  }

  shownOf(project: Project, id: number): Patch | undefined {
    return this.#shown.get(nameOf(project, id));
  }

  dispose(): void {
    this.#subscription.dispose();
  }

  #mark(editor: vscode.TextEditor): void {
    const file = changedFileAt(editor.document.uri);
    if (!file?.isLast || file.patch === undefined) return;
    const mark = async (): Promise<void> => {
      const project = await this.services.workspace.projectWithKey(file.project);
      const name = nameOf(project, file.task);
      const latest = await latestPatch(project.context, file.task, this.#latest.get(name));
      this.#latest.set(name, latest);
      const isOutdated = latest?.key !== file.patch;
      const top = editor.visibleRanges[0]?.start.line ?? 0;
      const range = new vscode.Range(0, 0, editor.document.lineCount, 0);
      editor.setDecorations(this.#faded, isOutdated ? [{ range, hoverMessage: OUTDATED }] : []);
      editor.setDecorations(this.#label, isOutdated ? [new vscode.Range(top, 0, top, 0)] : []);
    };
    this.#marking = this.#marking
      .then(mark)
      .catch((error: unknown) => this.services.log.error(error));
  }
}
