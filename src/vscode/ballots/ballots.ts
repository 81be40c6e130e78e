import * as vscode from "vscode";
import { summaryOfTask } from "../../engine/views/tasks";
import type { Door } from "../commands/door";
import { begin } from "../commands/outcome";
import { showChanges } from "../documents/changes";
import { faultText, Panel } from "../panels/panel";
import type { Project } from "../project";
import { inert } from "../text";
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
    private readonly door: Pick<Door, "log" | "workspace" | "pages" | "proceedings" | "plans">,
    extensionUri: vscode.Uri,
  ) {
    this.#panel = new Panel(door.log, extensionUri, {
      name: "ballots",
      title: "Ballots",
      icon: "law",
      requestSchema,
      answer: (request) => this.#answer(request),
      refresh: () => this.#refresh(),
    });
    this.#subscription = door.workspace.onDidChange(() => this.#panel.isVisible && this.#refresh());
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
        return this.#cast(request);
      case "board":
        return this.#convene(request.key);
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
    await this.door.workspace.scan();
    this.#deck = new Deck();
    this.#sent = "";
    this.#refresh();
    if (this.#wanted) this.#panel.post({ kind: "point", key: this.#wanted });
    this.#wanted = undefined;
  }

  async #cast({ key, option, reason }: Request & { kind: "answer" }): Promise<void> {
    const { project, ballot } = this.#deck.find(key) ?? {};
    const isOfPhase = project && ballot?.topic === "phase";
    if (isOfPhase && !(await this.door.plans.mayGoOn(project, ballot.task))) return;
    this.#deck.answer(key, option, reason);
    this.door.workspace.refresh();
    this.#refresh();
  }

  async #convene(key: string): Promise<void> {
    const { project, ballot } = this.#deck.find(key) ?? {};
    if (!project || !ballot) return;
    const items = ballot.options
      .toSorted((a, b) => Number(b.isRecommended) - Number(a.isRecommended))
      .map(({ id, label, consequence }) => ({
        id,
        label: inert(label),
        description: inert(consequence),
      }));
    const leaning = await vscode.window.showQuickPick(items, {
      title: "Hear a Board",
      placeHolder: "Which do you lean to? The board argues against it",
      ignoreFocusOut: true,
    });
    if (leaning) begin(this.door, project, "convene", { ballot: ballot.id, option: leaning.id });
  }

  async #openTask({ key, task: id, action }: Request & { kind: "task" }): Promise<unknown> {
    const project = this.#deck.find(key)?.project;
    if (!project) return undefined;
    const ref = { project, task: summaryOfTask(project.line, id) };
    if (action === "showTask") return this.door.pages.showTask(ref);
    if (action === "showChanges") return showChanges(ref);
    return vscode.commands.executeCommand(`millwright.${action}`, project.task(id));
  }

  #refresh(): void {
    try {
      const { projects, tasks, refusal } = this.door.workspace;
      if (refusal) throw refusal;
      const cards = this.#deck.deal(projects);
      const openTasks = tasks.filter(({ task }) => task.group !== "done").length;
      const look = JSON.stringify([cards, openTasks]);
      if (look === this.#sent) return;
      this.#sent = look;
      this.#panel.post({ kind: "cards", cards, openTasks, nowMs: Date.now() });
    } catch (error) {
      this.door.log.fault(error);
      this.#sent = "";
      this.#panel.post({ kind: "fault", text: faultText(error) });
    }
  }
}
