// Channels, their usage windows and today's spending, as data and as text. `Quota` is public JSON.
import type { Channel } from "../../../config/channels";
import { readSettings, type Settings } from "../../../config/settings";
import { channelBlocker } from "../../../core/capacity/admission";
import { type Billing, type Cost, costText, dollars, totalCost } from "../../../core/capacity/cost";
import { percent, windowName } from "../../../core/capacity/meter";
import {
  bindingWindows,
  builderSlots,
  hasReset,
  isStale,
  isUnderPressure,
} from "../../../core/capacity/quota";
import { spanText } from "../../../core/time";
import { accountOf, billingOf } from "../../../sessions/billing";
import { Capacity } from "../../capacity/capacity";
import type { HomeContext, StoreContext } from "../../state/context";
import { iso, midnightMs } from "../../state/dates";
import { workersOf, type WorkersView } from "./workers";

type WindowView = {
  name: string;
  /** From 0 to 1. Null once the window has reset with no reading since. */
  used: number | null;
  resetsAt: string;
  readAt: string;
  stale: boolean;
};

export type ChannelView = {
  name: string;
  runner: Channel["runner"];
  billing: Billing;
  /** Completes "billed to …". */
  account: string;
  keyStored: boolean;
  /** Why no builder can start on it, if none can. */
  stopped: { reason: string; next: string; until: string | null } | null;
  underPressure: boolean;
  /** How many builders its windows allow at once. */
  slots: number;
  running: number;
  /** Fullest first. Empty when it has never given a reading. */
  windows: WindowView[];
  today: Cost;
};

export type Quota = {
  channels: ChannelView[];
  today: Cost;
  /** Counts only budgeted spending, which by default is metered use. */
  budget: { dailyUsd: number; spentUsd: number; reservedUsd: number; strict: boolean };
  /** Only where the settings have an executor. */
  workers?: WorkersView;
};

function channelView(
  context: StoreContext,
  settings: Settings,
  capacity: Capacity,
  channel: Channel,
): ChannelView {
  const { name, runner } = channel;
  const nowMs = context.now();
  const status = capacity.status(channel);
  const state = context.store.channels.get(name);
  const readings = [...status.readings, ...status.ownReadings];
  const binding = bindingWindows(readings, nowMs);
  const used = binding[0]?.used ?? 0;
  const stop = channelBlocker(status, nowMs);
  const windows = [...binding, ...readings.filter((reading) => hasReset(reading, nowMs))];
  return {
    name,
    runner,
    billing: billingOf(channel, state),
    account: accountOf(channel, state),
    keyStored: channel.keyStored,
    stopped: stop
      ? {
          reason: stop.because,
          next: stop.next,
          until: stop.untilMs === null ? null : iso(stop.untilMs),
        }
      : null,
    underPressure: isUnderPressure(used),
    slots: stop
      ? 0
      : builderSlots(status.allowsOverage ? 0 : used, status.reserves, settings.concurrency),
    running: context.store.sessions.open().filter((session) => session.channel === name).length,
    windows: windows.map((reading) => ({
      name: windowName(reading),
      used: hasReset(reading, nowMs) ? null : reading.used,
      resetsAt: iso(reading.resetsAtMs),
      readAt: iso(reading.atMs),
      stale: isStale(reading, nowMs) || hasReset(reading, nowMs),
    })),
    today: totalCost(context.store.ledger.charges({ sinceMs: midnightMs(nowMs) }, name)),
  };
}

/** For the whole machine, since projects share its channels. Throws a refusal on broken settings. */
export function quotaOf(context: HomeContext): Quota {
  const settings = readSettings(context.home.settingsFile);
  return context.store.read(() => {
    const capacity = new Capacity(context, settings);
    const { limitUsd, spentUsd, reservedUsd } = capacity.today;
    return {
      channels: settings.channels.map((channel) =>
        channelView(context, settings, capacity, channel),
      ),
      today: totalCost(context.store.ledger.charges({ sinceMs: midnightMs(context.now()) })),
      budget: { dailyUsd: limitUsd, spentUsd, reservedUsd, strict: settings.budget.strict },
      workers: workersOf(context, settings),
    };
  });
}

function windowText({ name, used, resetsAt, readAt, stale }: WindowView, nowMs: number): string {
  if (used === null) return `${name}: reset, and no reading since`;
  const age = stale ? ` (stale: read ${spanText(nowMs - Date.parse(readAt))} ago)` : "";
  return `${name}: ${percent(used)} used, resets in ${spanText(Date.parse(resetsAt) - nowMs)}${age}`;
}

export function channelLines({ windows, stopped, today }: ChannelView, nowMs: number): string[] {
  const readings =
    windows.length > 0 ? windows.map((window) => windowText(window, nowMs)) : ["No usage reading"];
  const until = stopped?.until ? ` That is in ${spanText(Date.parse(stopped.until) - nowMs)}.` : "";
  const channelBlocker = stopped ? [stopped.reason, `${stopped.next}${until}`] : [];
  return [...readings, `Today: ${costText(today)}`, ...channelBlocker];
}

export function budgetText({ budget: { dailyUsd, spentUsd, reservedUsd } }: Quota): string {
  const reserved =
    reservedUsd > 0 ? `, and ${dollars(reservedUsd)} set aside for running sessions` : "";
  return `Daily budget: ${dollars(spentUsd)} of ${dollars(dailyUsd)} spent${reserved}`;
}
