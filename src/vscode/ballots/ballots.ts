import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { summaryOfTask } from "../../engine/api/views/tasks";
import type { Comments } from "../comments/comments";
import { applyAndOpen, type DiscussionTabs } from "../discussion/tabs";
import type { Diffs } from "../documents/diffs";
import { errorText, Panel } from "../panels/panel";
import type { Project } from "../state/project";
import { pickOne } from "../state/prompts";
import { inert } from "../state/text";
import type { WindowContext } from "../state/workspace";
import type { TaskPages } from "../task/pages";
import { approveAsSeen } from "./approval";
import { type Answer, ballotKey, OpenCards, recommendedFirst } from "./cards";
import { type Pointer, type Request, requestSchema, type Update } from "./messages";

/** The ballot topics for which approval lets the change land as it is. */
const LEADS_TO_LANDING = ["landing", "review", "change"];

export class Ballots implements vscode.Disposable {
  readonly #panel: Panel<Request, Update>;
  readonly #subscription: vscode.Disposable;
  #cards = new OpenCards();
  #sent = "";
  /** The card to focus. It is sent with every update, since a loading page misses messages. */
  #pointer: Pointer | null = null;

  constructor(
    private readonly services: WindowContext & {
      pages: TaskPages;
      discussions: DiscussionTabs;
      comments: Comments;
      diffs: Diffs;
    },
    extensionUri: vscode.Uri,
  ) {
    this.#panel = new Panel(services.log, extensionUri, {
      name: "ballots",
      title: "Ballots",
      icon: "law",
      requestSchema,
      answer: (request) => this.#answer(request),
      refresh: () => this.#refresh(),
      onClose: () => (this.#pointer = null),
    });
    this.#subscription = services.workspace.onDidChange(
      () => this.#panel.isVisible && this.#refresh(),
    );
  }

  show(about?: { project: Project; ballot: number }): void {
    const key = about && ballotKey(about.project, about.ballot);
    this.#pointer = key ? { key, click: randomUUID() } : null;
    if (this.#panel.isVisible) this.#refresh();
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

  /** Scans first, since a restored tab may load before the projects do and would show no ballots. */
  async #begin(): Promise<void> {
    await this.services.workspace.scan();
    this.#cards = new OpenCards();
    this.#sent = "";
    this.#refresh();
  }

  async #cast(request: Request & { kind: "answer" }): Promise<void> {
    const { key, option } = request;
    const { project, ballot } = this.#cards.find(key) ?? {};
    if (!project || !ballot) return;
    const cast = (more: Partial<Answer>): void => this.#cards.answer(key, { ...request, ...more });
    const waiting = project.tasks.filter(({ task }) => task.ballot?.id === ballot.id);
    const ref = waiting.find((one) => this.services.comments.unsentOn(one).size > 0) ?? waiting[0];
    try {
      if (ballot.topic === "phase" && option !== null) {
        const target = { project, id: ballot.task };
        await this.services.discussions.choose(target, option, (reply) => cast({ reply }));
      } else if (ref && option === "approve" && LEADS_TO_LANDING.includes(ballot.topic)) {
        await approveAsSeen(this.services, ref, (shown) => cast({ shown }));
      } else cast({});
    } catch (error) {
      this.#cards.noteRefusal(key, error);
    }
    this.services.workspace.refresh();
    this.#refresh();
  }

  async #convene(key: string): Promise<void> {
    const { project, ballot } = this.#cards.find(key) ?? {};
    if (!project || !ballot) return;
    const items = recommendedFirst(ballot).map(({ id, label, consequence }) => {
      return { id, label: inert(label), description: inert(consequence) };
    });
    const leaning = await pickOne(items, {
      title: "Hear the Case Against",
      placeHolder: "Which do you lean to? Several models argue against it",
    });
    if (leaning)
      applyAndOpen(this.services, project, "convene", { ballot: ballot.id, option: leaning.id });
  }

  async #openTask({ key, task: id, action }: Request & { kind: "task" }): Promise<unknown> {
    const project = this.#cards.find(key)?.project;
    if (!project) return undefined;
    const ref = { project, task: summaryOfTask(project.context, id) };
    if (action === "showTask") return this.services.pages.show(ref);
    if (action === "showChanges") return this.services.diffs.show(ref);
    return vscode.commands.executeCommand(`millwright.${action}`, project.task(id));
  }

  #refresh(): void {
    try {
      const { projects, tasks, refusal } = this.services.workspace;
      if (refusal) throw refusal;
      const cards = this.#cards.update(projects);
      const openTasks = tasks.filter(({ task }) => task.group !== "done").length;
      const pointer = this.#pointer;
      const json = JSON.stringify([cards, openTasks, pointer]);
      if (json === this.#sent) return;
      this.#sent = json;
      this.#panel.post({ kind: "cards", cards, openTasks, pointer, nowMs: Date.now() });
    } catch (error) {
      this.services.log.error(error);
      this.#sent = "";
      this.#panel.post({ kind: "fault", text: errorText(error) });
    }
  }
}
