// What the engine learns from sessions: their costs, and their channels' accounts and holds.
import type { Channel } from "../../config/channels";
import type { Settings } from "../../config/settings";
import { channelBlocker } from "../../core/capacity/admission";
import { type Hold, learntFrom, NEW_CHANNEL } from "../../core/capacity/channel";
import { type Billing, CAUTIOUS_PRICE, type Charge, estimateUsd } from "../../core/capacity/cost";
import { mergeReadings, type Meter } from "../../core/capacity/meter";
import { bindingWindows } from "../../core/capacity/quota";
import { obstacleText } from "../../core/refusal";
import { backOffMs, CLOCK_TOLERANCE_MS, MAX_HOLD_MS } from "../../core/time";
import type { Ending, Outcome } from "../../core/workflows/session";
import { usesOwnSignIn } from "../../sessions/billing";
import { lacksKey } from "../../sessions/keys";
import { runnerOf } from "../../sessions/runners/table";
import type { Session } from "../../store/sessions";
import type { Store } from "../../store/store";
import { saysDiskIsFull } from "../../system/disk";
import { digest } from "../../system/fingerprint";
import type { HomeContext, StoreContext } from "../state/context";
import { usableSettings } from "../state/project-context";
import { logProjectEvent } from "../state/transitions";
import { Capacity } from "./capacity";

/** Only a subscription's replies carry usage windows, so a reply without them is metered. */
function accountSeen({ account }: Meter, { outcome }: Ending): Meter["account"] {
  return account ?? (outcome.kind === "halted" ? "metered" : null);
}

function billingSeen(
  session: Session,
  channel: Channel | undefined,
  account: Meter["account"],
): Billing | null {
  if (account === "overage" || account === "perToken") return "metered";
  return channel && usesOwnSignIn(channel) && account !== null ? account : session.billing;
}

/** `assumedUsd` is what budgets count in place of a cost that is unknown. */
export function chargeFor(
  context: Pick<HomeContext, "home">,
  session: Session,
  ending: Ending,
  meter: Meter,
): Charge & Pick<Session, "assumedUsd"> {
  const channel = usableSettings(context)?.channels.find(({ name }) => name === session.channel);
  const plain = {
    billing: billingSeen(session, channel, accountSeen(meter, ending)),
    isEstimate: false,
    assumedUsd: null,
  };
  const { price, reservedUsd } = session;
  const { tokens } = meter;
  if (plain.billing === "free") return { ...plain, costUsd: 0 };
  const isListPrice = channel && runnerOf(channel).reportsListPrices;
  if (price && tokens && (ending.costUsd === null || isListPrice)) {
    return { ...plain, costUsd: estimateUsd(tokens, price), isEstimate: true };
  }
  if (ending.costUsd !== null || !tokens) return { ...plain, costUsd: ending.costUsd };
  // Claude Code was killed before its result, but would have stopped by itself at this sum.
  const limitUsd = (meter.knowsPrice ? reservedUsd : null) ?? Infinity;
  const assumedUsd = Math.min(limitUsd, estimateUsd(tokens, CAUTIOUS_PRICE));
  return { ...plain, costUsd: null, assumedUsd };
}

const MIN_HOLD_MS = 1000;

/** A digest of the settings that decide a channel's account, and whether it can run. */
function setupOf(settings: Settings, channel: Channel): string {
  const models = settings.models.filter((model) => model.channel === channel);
  const ids = [...new Set(models.map(({ id }) => id))].sort();
  return digest([{ ...channel, limits: null, reserve: null }, ids, settings.sandbox.mode]);
}

/** Records which keys this engine has, and forgets what was learnt under other settings. */
export function syncChannels(
  context: Pick<HomeContext, "env" | "store" | "storedKeys">,
  settings: Settings,
): void {
  for (const channel of settings.channels) {
    const setup = setupOf(settings, channel);
    const isSame = context.store.channels.get(channel.name).setup === setup;
    context.store.channels.update(channel.name, {
      ...(isSame ? {} : NEW_CHANNEL),
      setup,
      // Workers have their own.
      lacksKey: !settings.executor && lacksKey(context, channel),
    });
  }
}

/** Lifts a hold that waits for the operator. A timed one stays. */
export function liftHold(store: Store, channel: string): void {
  if (store.channels.get(channel).hold?.untilMs === null)
    store.channels.update(channel, { hold: null });
}

/** Called when the operator may have signed in, or installed what was missing. */
export function liftHolds(context: Pick<HomeContext, "home" | "store">): void {
  for (const { name } of usableSettings(context)?.channels ?? []) liftHold(context.store, name);
}

/** Forgets why channels are stopped, so they are tried again. The plan may have been upgraded. */
export function probeChannels(context: HomeContext): void {
  const settings = usableSettings(context);
  if (!settings) return;
  const capacity = new Capacity(context, settings);
  const stopped = settings.channels.filter((each) =>
    channelBlocker(capacity.status(each), context.now()),
  );
  for (const { name } of stopped) context.store.channels.update(name, { hold: null, readings: [] });
}

/** Takes a session's readings as they come, so that the queue slows while it is still running. */
export function noteMeter(context: StoreContext, session: Session, meter: Meter): void {
  if (session.channel === null) return;
  const { channels } = context.store;
  // A reading from before the clock was set back would count as the newest for ever.
  const readings = meter.readings.filter(({ atMs }) => atMs <= context.now() + CLOCK_TOLERANCE_MS);
  channels.update(session.channel, {
    readings: mergeReadings(channels.get(session.channel).readings, readings),
  });
}

function holdFor(outcome: Outcome, name: string, backOffUntilMs: number): Hold | undefined {
  const next = "It goes on by itself, with its work kept.";
  switch (outcome.kind) {
    case "cannotRun":
      if (saysDiskIsFull(outcome.because))
        return { because: `The disk is full. ${outcome.because}`, next, untilMs: backOffUntilMs };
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
export function noteEnding(
  context: HomeContext,
  session: Session,
  ending: Ending,
  meter: Meter,
): void {
  const settings = usableSettings(context);
  const channel = settings?.channels.find(({ name }) => name === session.channel);
  if (!settings || !channel) return;
  const { channels } = context.store;
  const nowMs = context.now();
  const { outcome } = ending;
  const account = accountSeen(meter, ending);
  if (account !== null) channels.update(channel.name, learntFrom(account));
  if (outcome.kind === "finished") channels.update(channel.name, { strikes: 0 });

  const state = channels.get(channel.name);
  const hold = holdFor(outcome, channel.name, nowMs + backOffMs(state.strikes));
  // A full window already says when to go on, and may bind only some of the channel's models.
  const { allowsOverage } = new Capacity(context, settings).status(channel);
  const [fullest] = bindingWindows(meter.readings, nowMs, session.model ?? "");
  if (!hold || (outcome.kind === "rateLimited" && !allowsOverage && (fullest?.used ?? 0) >= 1))
    return;

  // Every session on the channel fails together. The first gives the one notice.
  const standsUntilMs = state.hold === null ? 0 : (state.hold.untilMs ?? Infinity);
  if (standsUntilMs > nowMs && standsUntilMs >= (hold.untilMs ?? Infinity)) return;
  // If the provider's reset times keep proving wrong, the back-off overrides them.
  const minMs = state.strikes === 0 ? MIN_HOLD_MS : backOffMs(state.strikes - 1);
  const untilMs =
    hold.untilMs === null
      ? null
      : Math.min(Math.max(hold.untilMs, nowMs + minMs), nowMs + MAX_HOLD_MS);
  const isNew = standsUntilMs <= nowMs;
  channels.update(channel.name, {
    hold: { ...hold, untilMs },
    strikes: state.strikes + Number(isNew),
  });
  if (isNew) logProjectEvent(context, session.projectId, obstacleText(hold));
}
