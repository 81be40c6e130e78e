// What the engine learns of its channels from sessions, and the holds that it places on them.
import type { Channel } from "../../config/channels";
import type { Settings } from "../../config/settings";
import { type Hold, usesOwnSignIn } from "../../core/channel";
import { type Billing, type Charge, estimateUsd } from "../../core/cost";
import { mergeReadings, type Meter } from "../../core/meter";
import { bindingWindows } from "../../core/quota";
import type { Ending, Outcome } from "../../core/session";
import { backOffMs } from "../../core/wait";
import type { Session } from "../../store/sessions";
import { digest } from "../../system/fingerprint";
import type { Line } from "../line";
import { usableSettings } from "../site";
import { logEvent } from "../transitions";
import { Capacity } from "./capacity";
import { lacksKey } from "./keys";

const SHORTEST_HOLD_MS = 1000;

function setupOf(settings: Settings, channel: Channel): string {
  const models = Object.values(settings.routing).flatMap((route) =>
    route.filter((model) => model.channel === channel),
  );
  return digest([channel, models.map(({ id }) => id), settings.sandbox.mode]);
}

/** Records which keys this engine has, and lifts holds whose settings have changed. */
export function syncChannels(line: Line, settings: Settings): void {
  for (const channel of settings.channels) {
    const { hold } = line.store.channels.get(channel.name);
    const isOutdated = hold?.untilMs === null && hold.setup !== setupOf(settings, channel);
    line.store.channels.update(channel.name, {
      lacksKey: lacksKey(line, channel),
      ...(isOutdated && { hold: null }),
    });
  }
}

/** The operator may have signed in or installed what was missing. A timed hold runs its course. */
export function liftHolds(line: Line): void {
  for (const { name } of usableSettings(line)?.channels ?? []) {
    if (line.store.channels.get(name).hold?.untilMs === null)
      line.store.channels.update(name, { hold: null });
  }
}

/** Takes a session's readings as they come, so that the queue slows while it is still running. */
export function noteMeter(line: Line, session: Session, meter: Meter): void {
  if (session.channel === null) return;
  const { channels } = line.store;
  channels.update(session.channel, {
    readings: mergeReadings(channels.get(session.channel).readings, meter.readings),
  });
}

function billingSeen(
  session: Session,
  channel: Channel | undefined,
  { account }: Meter,
): Billing | null {
  if (account === "overage") return "metered";
  return channel && usesOwnSignIn(channel) && account !== null ? account : session.billing;
}

export function chargeFor(line: Line, session: Session, ending: Ending, meter: Meter): Charge {
  const channel = usableSettings(line)?.channels.find(({ name }) => name === session.channel);
  const billing = billingSeen(session, channel, meter);
  if (billing === "free") return { costUsd: 0, isEstimate: false, billing };
  if (ending.costUsd !== null || !session.price || !meter.tokens)
    return { costUsd: ending.costUsd, isEstimate: false, billing };
  return { costUsd: estimateUsd(meter.tokens, session.price), isEstimate: true, billing };
}

function holdFor(
  outcome: Outcome,
  name: string,
  backOffUntilMs: number,
): Omit<Hold, "setup"> | undefined {
  const next = "It goes on by itself, with its work kept.";
  switch (outcome.kind) {
    case "cannotRun":
      return {
        because: `The channel "${name}" is paused. ${outcome.because}`,
        next: `${outcome.next} Then retry or resume.`,
        untilMs: null,
      };
    case "rateLimited":
      return {
        because: `The channel "${name}" has hit a rate limit. ${outcome.because}`,
        next,
        untilMs: outcome.resumesAtMs ?? backOffUntilMs,
      };
    case "outage":
      return {
        because: `The channel "${name}" is down. ${outcome.because}`,
        next,
        untilMs: backOffUntilMs,
      };
    default:
      return undefined;
  }
}

/** Call it in the transaction that records the ending. */
export function noteEnding(line: Line, session: Session, { outcome }: Ending, meter: Meter): void {
  const settings = usableSettings(line);
  const channel = settings?.channels.find(({ name }) => name === session.channel);
  if (!settings || !channel) return;
  const { channels } = line.store;
  const nowMs = line.now();
  if (meter.account !== null)
    channels.update(channel.name, { isSubscription: meter.account !== "metered" });
  if (outcome.kind === "finished") channels.update(channel.name, { strikes: 0 });

  const state = channels.get(channel.name);
  const hold = holdFor(outcome, channel.name, nowMs + backOffMs(state.strikes));
  // A full window already says when to go on, and may bind only some of the channel's models.
  const { allowsOverage } = new Capacity(line, settings).lane(channel);
  const [fullest] = bindingWindows(meter.readings, nowMs, session.model ?? "");
  if (!hold || (outcome.kind === "rateLimited" && !allowsOverage && (fullest?.used ?? 0) >= 1))
    return;

  // Every session on the channel fails together. The first gives the one notice.
  const standsUntilMs = state.hold === null ? 0 : (state.hold.untilMs ?? Infinity);
  if (standsUntilMs > nowMs && standsUntilMs >= (hold.untilMs ?? Infinity)) return;
  // A provider that keeps naming a reset which brings no relief is believed less each time.
  const leastMs = state.strikes === 0 ? SHORTEST_HOLD_MS : backOffMs(state.strikes - 1);
  const untilMs = hold.untilMs === null ? null : Math.max(hold.untilMs, nowMs + leastMs);
  const isNew = standsUntilMs <= nowMs;
  channels.update(channel.name, {
    hold: { ...hold, untilMs, setup: setupOf(settings, channel) },
    strikes: state.strikes + Number(isNew),
  });
  if (isNew)
    logEvent(line, { projectId: session.projectId, taskId: null }, `${hold.because} ${hold.next}`);
}
