import { obstacleText, Refusal } from "../../core/refusal";
import { budgetText, channelLines, type ChannelView, quotaOf } from "../../engine/api/views/quota";
import { reportOf, reportStamp } from "../../engine/api/views/report";
import type { HomeContext } from "../../engine/state/context";
import type { ChannelCard, ChannelCards, Period, Update } from "./messages";

function statusOf({ stopped, underPressure }: ChannelView): ChannelCard["status"] {
  if (stopped) return "Stopped";
  return underPressure ? "Near its limit" : null;
}

function cardOf(channel: ChannelView, nowMs: number): ChannelCard {
  const { name, account, windows } = channel;
  // The lines start with one for each window.
  const lines = channelLines(channel, nowMs);
  return {
    name,
    account,
    status: statusOf(channel),
    windows: windows.map(({ used }, at) => ({ used, text: lines[at] ?? "" })),
    notes: lines.slice(windows.length),
  };
}

/** Broken settings hide the channels, and leave the rest of the dashboard standing. */
function channelCards(context: HomeContext): ChannelCards {
  try {
    const quota = quotaOf(context);
    const cards = quota.channels.map((channel) => cardOf(channel, context.now()));
    return { cards, note: budgetText(quota) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { cards: [], note: obstacleText(error) };
  }
}

/** What one loaded page has been told, so that it is told only what is new. */
export class Feed {
  readonly #told = new Map<Update["kind"], string>();

  constructor(private readonly period: Period) {}

  news(context: HomeContext): Update[] {
    const updates: Update[] = [];
    if (this.#isNew("report", reportStamp(context, this.period))) {
      updates.push({ kind: "report", report: reportOf(context, this.period) });
    }
    const channels = channelCards(context);
    if (this.#isNew("channels", JSON.stringify(channels))) {
      updates.push({ kind: "channels", channels });
    }
    return updates;
  }

  /** The fault replaces the page's figures, so they are sent again once it is over. */
  error(text: string): Update[] {
    this.#told.delete("report");
    return [{ kind: "fault", text }];
  }

  #isNew(kind: Update["kind"], stamp: string): boolean {
    const isNew = this.#told.get(kind) !== stamp;
    this.#told.set(kind, stamp);
    return isNew;
  }
}
