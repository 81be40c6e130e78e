// Chooses the model for a session, or says why none may start now.
import type { Denial } from "./budget";
import type { ChannelState } from "./channel";
import { percent, type Reading, windowName } from "./meter";
import {
  bindingWindows,
  builderSlots,
  ceiling,
  isUnderPressure,
  type Reserves,
  stopAt,
} from "./quota";

/** A channel with its current state and usage. */
export type ChannelStatus = Pick<ChannelState, "hold" | "readings"> & {
  name: string;
  /** Usage against the operator's own limits, which apply even where overage is allowed. */
  ownReadings: Reading[];
  /** Set when the leading engine lacks its key. */
  missingKey: string | null;
  reserves: Reserves;
  /** The operator has agreed to pay for use past its windows. */
  allowsOverage: boolean;
  isBudgeted: boolean;
  builders: number;
};

type Option<Model> = { model: Model; status: ChannelStatus };

export type Request<Model> = {
  /** The route's models, in the operator's order. */
  options: readonly Option<Model>[];
  builds: boolean;
  /** A later model on the route may be used when an earlier one's channel is nearly full. */
  takesRelief: boolean;
  /** The lineages of the models that built the work under review. */
  builderLineages: string[];
  concurrency: number;
  reserveUsd: () => number | Denial;
  nowMs: number;
};

export type Grant<Model> = Option<Model> & {
  /** Why this was not simply the route's first model, if it was not. */
  detour: string | null;
  reservedUsd: number | null;
  /** The session is stopped when a window gets this full. */
  stopAtUse: number | null;
};

type Named = { name: string; id: string; lineage: string };

function windowsOf(status: ChannelStatus, nowMs: number, modelId: string): Reading[] {
  const readings = [...(status.allowsOverage ? [] : status.readings), ...status.ownReadings];
  return bindingWindows(readings, nowMs, modelId);
}

function channelDenial(
  { name, missingKey, hold }: ChannelStatus,
  nowMs: number,
): Denial | undefined {
  if (missingKey !== null) {
    return {
      because: `The channel "${name}" is parked: the engine that leads does not have ${missingKey}.`,
      next: "Give it the key and restart it, or let a window or shell that has the key lead.",
      untilMs: null,
      isBrief: false,
    };
  }
  if (hold === null || (hold.untilMs ?? Infinity) <= nowMs) return undefined;
  return { because: hold.because, next: hold.next, untilMs: hold.untilMs, isBrief: false };
}

/** Why no session of this kind can start on a channel, whatever else is running. */
export function channelBlocker(
  status: ChannelStatus,
  nowMs: number,
  modelId = "",
  builds = true,
): Denial | undefined {
  const full = windowsOf(status, nowMs, modelId).filter(
    ({ used }) => used >= ceiling(status.reserves, builds),
  );
  const [last] = full.toSorted((a, b) => b.resetsAtMs - a.resetsAtMs);
  const held = channelDenial(status, nowMs);
  if (held || !last) return held;
  const rest = last.used < 1 ? " The rest is kept in reserve." : "";
  return {
    because: `The channel "${status.name}" has used ${percent(last.used)} of its ${windowName(last)} limit.${rest}`,
    next: "It goes on by itself at the reset, with its work kept.",
    untilMs: last.resetsAtMs,
    isBrief: false,
  };
}

function fullness({ status, model }: Option<Named>, nowMs: number): number {
  return windowsOf(status, nowMs, model.id)[0]?.used ?? 0;
}

function throttle(
  option: Option<Named>,
  { builds, concurrency, nowMs }: Request<Named>,
): Denial | undefined {
  const { name, reserves, builders } = option.status;
  if (!builds || builders < builderSlots(fullness(option, nowMs), reserves, concurrency))
    return undefined;
  return {
    because: `The channel "${name}" is nearing its usage limit, so fewer tasks run at once.`,
    next: "It goes on when another builder finishes.",
    untilMs: null,
    isBrief: true,
  };
}

/** A reason to prefer the route's other models, if there is one. */
function reasonToAvoid(option: Option<Named>, request: Request<Named>): string | undefined {
  if (request.builderLineages.includes(option.model.lineage))
    return "It shares the builder's lineage.";
  const pressed = isUnderPressure(fullness(option, request.nowMs));
  return request.takesRelief && pressed ? "Its channel is under quota pressure." : undefined;
}

function endsSoonest(a: Denial, b: Denial): number {
  const end = ({ untilMs }: Denial): number => untilMs ?? Number.MAX_VALUE;
  return end(a) - end(b);
}

/** Only the route's own models are ever tried, so work waits rather than being downgraded. */
export function admit<Model extends Named>(request: Request<Model>): Grant<Model> | Denial {
  const { options, nowMs } = request;
  const hasDrawback = (option: Option<Model>): number =>
    Number(reasonToAvoid(option, request) !== undefined);
  const denials = new Map<Option<Model>, Denial>();

  for (const option of options.toSorted((a, b) => hasDrawback(a) - hasDrawback(b))) {
    const { status } = option;
    const answer =
      channelBlocker(status, nowMs, option.model.id, request.builds) ??
      throttle(option, request) ??
      (status.isBudgeted ? request.reserveUsd() : null);
    if (answer !== null && typeof answer === "object") {
      // A short wait is no reason to take a model that may cost more.
      if (answer.isBrief) return answer;
      denials.set(option, answer);
      continue;
    }
    const [first = option] = options;
    const why =
      first === option ? undefined : (denials.get(first)?.because ?? reasonToAvoid(first, request));
    return {
      ...option,
      detour: why === undefined ? null : `${first.model.name} was passed over. ${why}`,
      reservedUsd: answer,
      stopAtUse: status.allowsOverage ? null : stopAt(status.reserves, request.builds),
    };
  }
  const [denial] = [...denials.values()].toSorted(endsSoonest);
  if (!denial) throw new Error("A route has no models.");
  return denial;
}
