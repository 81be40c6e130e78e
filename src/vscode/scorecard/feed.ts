import type { Scorecard } from "../../core/scorecard/shape";
import { operate } from "../../engine/api/commands/table";
import { galleryOf, inlined } from "../../engine/api/views/pictures";
import {
  lastLookMs,
  periodNamed,
  scorecardOf,
  scorecardStamp,
  sinceLook,
  streamsOf,
} from "../../engine/api/views/scorecard";
import type { Project } from "../state/project";
import type { Update, View } from "./messages";

/** After a read, wait this many times its duration. Large periods are slow, and change constantly. */
const REST_FACTOR = 20;

/** Produces the updates for one project, period and stream, and remembers the last that was sent. */
export class ScorecardFeed {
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

  pictures(task: number, at: number): Update {
    const isListed = this.card?.pictured?.includes(task);
    const gallery = (isListed && galleryOf(this.project.context, task)) || [];
    const titles = gallery.map(({ title }) => title);
    return { kind: "pictures", task, at, titles, scene: gallery[at] ? inlined(gallery[at]) : null };
  }

  /** Does nothing under a stream or period filter, which may have hidden something new. */
  markRead(): void {
    const { card, view, project } = this;
    if (!card || view.since !== null || view.stream !== null) return;
    operate(project.context, project.id, "markRead", { until: card.period.until });
  }
}
