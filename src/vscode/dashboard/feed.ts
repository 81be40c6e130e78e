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

/** Invalid settings give no cards, so that the rest of the dashboard is still shown. */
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

/** Remembers what one loaded page was sent, so that only changes are sent. */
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

  /** An error replaces the page's figures, so they must be sent again afterwards. */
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
