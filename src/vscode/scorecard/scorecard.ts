import * as vscode from "vscode";
import { Refusal } from "../../core/refusal";
import { scorecardMarkdown } from "../../core/scorecard/markdown";
import type { Place } from "../../core/scorecard/rows";
import type { Scorecard } from "../../core/scorecard/shape";
import { operate } from "../../engine/api/commands/table";
import { sceneOf } from "../../engine/api/views/pictures";
import {
  lastLookMs,
  periodNamed,
  scorecardOf,
  scorecardStamp,
  sinceLook,
  streamsOf,
} from "../../engine/api/views/scorecard";
import type { DiscussionTabs } from "../discussion/tabs";
import type { Diffs } from "../documents/diffs";
import { errorText, Panel } from "../panels/panel";
import { applyCommand } from "../state/apply-command";
import type { Project } from "../state/project";
import type { WindowContext } from "../state/workspace";
import type { TaskPages } from "../task/pages";
import { type Request, requestSchema, type Update, type View } from "./messages";

/** After a read, wait this many times its duration. Large periods are slow, and change constantly. */
const REST_FACTOR = 20;

/** Produces the updates for one project, period and stream, and remembers the last that was sent. */
class ScorecardFeed {
  card: Scorecard | undefined;
  #stamp: string | undefined;
  #restsUntilMs = 0;

  constructor(
    readonly project: Project,
    readonly view: View,
  ) {}

  static sinceLastLook(project: Project): ScorecardFeed {
    const lookedAtMs = lastLookMs(project.context.store, project.id);
    const view = { project: project.key, lookedAtMs, since: null, stream: null };
    return new ScorecardFeed(project, view);
  }

  /** Undefined while the page is up to date. */
  news(): Update | undefined {
    const { context, id } = this.project;
    const { since, stream, lookedAtMs } = this.view;
    const [startMs, stamp] = [performance.now(), scorecardStamp(context)];
    if (stamp === this.#stamp || startMs < this.#restsUntilMs) return undefined;
    const period =
      since === null ? sinceLook(lookedAtMs, context.now()) : periodNamed(since, context.now());
    this.card = scorecardOf(context, id, period, stream);
    this.#stamp = stamp;
    this.#restsUntilMs = startMs + REST_FACTOR * (performance.now() - startMs);
    const streams = streamsOf(context.store, id);
    return { kind: "card", view: this.view, card: this.card, streams };
  }

  /** Does nothing under a stream or period filter, which may have hidden something new. */
  markRead(): void {
    const { card, view, project } = this;
    if (!card || view.since !== null || view.stream !== null) return;
    operate(project.context, project.id, "markRead", { until: card.period.until });
  }
}

const COMMANDS = {
  queue: "millwright.queue.focus",
  dashboard: "millwright.showDashboard",
};

/** The window's one scorecard tab. Both opening and closing it mark the scorecard as read. */
export class ScorecardTab implements vscode.Disposable {
  readonly #panel: Panel<Request, Update>;
  #feed: ScorecardFeed | undefined;
  /** The project that the command last asked for. A hidden page may remember another. */
  #wanted: Project | undefined;

  constructor(
    private readonly services: WindowContext & {
      pages: TaskPages;
      discussions: DiscussionTabs;
      diffs: Diffs;
    },
    extensionUri: vscode.Uri,
  ) {
    this.#panel = new Panel(services.log, extensionUri, {
      name: "scorecard",
      title: "Scorecard",
      icon: "checklist",
      requestSchema,
      answer: (request) => this.#answer(request),
      refresh: () => this.#refresh(),
      onClose: () => this.#close(),
    });
  }

  show(project: Project): void {
    this.#wanted = project;
    if (this.#feed && this.#feed.project.key !== project.key) this.#begin(project);
    this.#panel.show();
  }

  dispose(): void {
    this.#panel.dispose();
  }

  async #answer(request: Request): Promise<unknown> {
    if (request.kind === "show") return this.#load(request.view);
    const feed = this.#feed;
    if (!feed?.card) return undefined;
    const { project, card } = feed;
    switch (request.kind) {
      case "open":
        return this.#open(project, request.place, card.titles);
      case "queueDebt":
        applyCommand(this.services, project, "queueDebt", { debt: request.debt });
        return this.#readAgain(feed);
      case "keep":
        applyCommand(this.services, project, "keepSuggestion", request);
        return this.#readAgain(feed);
      case "drop":
        applyCommand(this.services, project, "dropSuggestion", request);
        return this.#readAgain(feed);
      case "pictures":
        return this.#panel.post({ ...request, ...sceneOf(project.context, request) });
      case "copy":
        return vscode.env.clipboard.writeText(scorecardMarkdown(card));
      case "markRead":
        feed.markRead();
        return this.#begin(project);
      case "addTask":
        return vscode.commands.executeCommand("millwright.addTask", { project });
    }
  }

  async #load(remembered: View | null): Promise<void> {
    const { workspace } = this.services;
    try {
      await workspace.scan();
      const key = this.#wanted?.key ?? remembered?.project ?? workspace.projects[0]?.key;
      const project = workspace.projects.find((open) => open.key === key);
      if (!project) {
        throw workspace.refusal ?? new Refusal("Its project is not open here.", "Open its folder.");
      }
      // A page that was hidden when its feed started has not stored that feed's view.
      const view = [remembered, this.#feed?.view].find((one) => one?.project === project.key);
      if (!view) return this.#begin(project);
      this.#readAgain({ project, view });
    } catch (error) {
      this.#showError(error);
    }
  }

  #readAgain({ project, view }: Pick<ScorecardFeed, "project" | "view">): void {
    this.#feed = new ScorecardFeed(project, view);
    this.#refresh();
  }

  #begin(project: Project): void {
    this.#feed = ScorecardFeed.sinceLastLook(project);
    this.#refresh();
    this.#feed.markRead();
  }

  #refresh(): void {
    try {
      const update = this.#feed?.news();
      if (update) this.#panel.post(update);
    } catch (error) {
      this.#showError(error);
    }
  }

  #showError(error: unknown): void {
    this.services.log.error(error);
    this.#panel.post({ kind: "fault", text: errorText(error) });
  }

  #close(): void {
    const feed = this.#feed;
    this.#feed = undefined;
    feed?.markRead();
  }

  #open(project: Project, place: Place, titles: Record<string, string>): unknown {
    if (!("id" in place)) return vscode.commands.executeCommand(COMMANDS[place.kind], { project });
    if (place.kind === "ballot") {
      const about = { project, ballot: { id: place.id } };
      return vscode.commands.executeCommand("millwright.showBallots", about);
    }
    if (place.kind === "task" && project.hasDiscussion(place.id))
      return this.services.discussions.show(project, place.id);
    const ref = { project, task: { id: place.id, title: titles[place.id] ?? "" } };
    return place.kind === "task" ? this.services.pages.show(ref) : this.services.diffs.show(ref);
  }
}
