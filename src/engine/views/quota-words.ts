// The quota view in words, the same for every door.
import { costText, dollars } from "../../core/capacity/cost";
import { percent } from "../../core/capacity/meter";
import { spanText } from "../../core/time";
import type { ChannelView, Quota, WindowView } from "./quota";

function windowText({ name, used, resetsAt, readAt, stale }: WindowView, nowMs: number): string {
  if (used === null) return `${name}: reset, and no reading since`;
  const age = stale ? ` (stale: read ${spanText(nowMs - Date.parse(readAt))} ago)` : "";
  return `${name}: ${percent(used)} used, resets in ${spanText(Date.parse(resetsAt) - nowMs)}${age}`;
}

export function channelLines({ windows, stopped, today }: ChannelView, nowMs: number): string[] {
  const readings =
    windows.length > 0 ? windows.map((window) => windowText(window, nowMs)) : ["No usage reading"];
  const until = stopped?.until ? ` That is in ${spanText(Date.parse(stopped.until) - nowMs)}.` : "";
  const standstill = stopped ? [stopped.reason, `${stopped.next}${until}`] : [];
  return [...readings, `Today: ${costText(today)}`, ...standstill];
}

export function budgetText({ budget: { dailyUsd, spentUsd, reservedUsd } }: Quota): string {
  const reserved =
    reservedUsd > 0 ? `, and ${dollars(reservedUsd)} set aside for running sessions` : "";
  return `Daily budget: ${dollars(spentUsd)} of ${dollars(dailyUsd)} spent${reserved}`;
}
