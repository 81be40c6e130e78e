import { obstacleText, Refusal } from "../../core/refusal";
import type { Line } from "../../engine/line";
import { type ChannelView, quotaOf } from "../../engine/views/quota";
import { budgetText, channelLines } from "../../engine/views/quota-words";
import type { ChannelCard, ChannelCards } from "./messages";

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
export function channelCards(line: Line): ChannelCards {
  try {
    const quota = quotaOf(line);
    const cards = quota.channels.map((channel) => cardOf(channel, line.now()));
    return { cards, note: budgetText(quota) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { cards: [], note: obstacleText(error) };
  }
}
