import * as vscode from "vscode";
import { summaryOfTask } from "../../engine/views/tasks";
import { showChanges } from "../documents/changes";
import type { Pages } from "../documents/pages";
import type { Log } from "../log";
import { faultText, Panel } from "../panels/panel";
import type { Project } from "../project";
import type { Workspace } from "../workspace";
import { ballotKey } from "./cards";
import { Deck } from "./deck";
import { type Request, requestSchema, type Update } from "./messages";

/** The window's one tab of ballots, for all its projects. */
export class Ballots implements vscode.Disposable {
  readonly #panel: Panel<Request, Update>;
  readonly #subscription: vscode.Disposable;
  #deck = new Deck();
  #sent = "";
  /** The ballot to point at, until a page is there to be told. */
  #wanted: string | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly pages: Pages,
    private readonly log: Log,
    extensionUri: vscode.Uri,
  ) {
    this.#panel = new Panel(log, extensionUri, {
      name: "ballots",
      title: "Ballots",
      icon: "law",
      requestSchema,
      answer: (request) => this.#answer(request),
      refresh: () => this.#refresh(),
    });
    this.#subscription = workspace.onDidChange(() => this.#panel.isVisible && this.#refresh());
  }

  show(about?: { project: Project; ballot: number }): void {
    const key = about && ballotKey(about.project, about.ballot);
    if (key && this.#panel.isVisible) this.#panel.post({ kind: "point", key });
    else this.#wanted = key;
    this.#panel.show();
  }

  dispose(): void {
    this.#subscription.dispose();
    this.#panel.dispose();
  }

  async #answer(request: Request): Promise<unknown> {
    switch (request.kind) {
      case "show":
        return this.#begin();
      case "answer":
        this.#deck.answer(request.key, request.option, request.reason);
        this.workspace.refresh();
        return this.#refresh();
      case "task":
        return this.#openTask(request);
      case "addTask":
        return vscode.commands.executeCommand("millwright.addTask");
      case "showQueue":
        return vscode.commands.executeCommand("millwright.queue.focus");
    }
  }

  /** A tab that is restored may ask before the projects are known, and must not be told "none". */
  async #begin(): Promise<void> {
    await this.workspace.scan();
    this.#deck = new Deck();
    this.#sent = "";
    this.#refresh();
    if (this.#wanted) this.#panel.post({ kind: "point", key: this.#wanted });
    this.#wanted = undefined;
  }

  async #openTask({ key, task: id, action }: Request & { kind: "task" }): Promise<unknown> {
    const project = this.#deck.projectOf(key);
    if (!project) return undefined;
    const ref = { project, task: summaryOfTask(project.line, id) };
    if (action === "showTask") return this.pages.showTask(ref);
    if (action === "showChanges") return showChanges(ref);
    const row = project.tasks.find(({ task }) => task.id === id);
    return vscode.commands.executeCommand("millwright.say", row);
  }

  #refresh(): void {
    try {
      const { projects, tasks, refusal } = this.workspace;
      if (refusal) throw refusal;
      const cards = this.#deck.deal(projects);
      const openTasks = tasks.filter(({ task }) => task.group !== "done").length;
      const look = JSON.stringify([cards, openTasks]);
      if (look === this.#sent) return;
      this.#sent = look;
      this.#panel.post({ kind: "cards", cards, openTasks, nowMs: Date.now() });
    } catch (error) {
      this.log.fault(error);
      this.#sent = "";
      this.#panel.post({ kind: "fault", text: faultText(error) });
    }
  }
}
