// How much of a channel's usage windows Millwright may take.
import { bindsModel, type Reading } from "./meter";

/** Fractions of each window that Millwright leaves unused. */
export type Reserves = {
  /** For the operator's own use. */
  operator: number;
  /** A further fraction, for reviewing what is already built. */
  review: number;
};

/** Above this usage, fewer builders run at once. */
const SLOWS_AT = 0.5;
/** Above this usage the meter warns, and medium tasks try another channel. */
const PRESSURE_AT = 0.7;
const STALE_AFTER_MS = 15 * 60_000;

export function hasReset({ resetsAtMs }: Reading, nowMs: number): boolean {
  return resetsAtMs <= nowMs;
}

/** Whether a reading is too old to trust: the operator uses the account too. */
export function isStale({ atMs }: Reading, nowMs: number): boolean {
  return nowMs - atMs > STALE_AFTER_MS;
}

/** The windows that apply now, fullest first. */
export function bindingWindows(
  readings: readonly Reading[],
  nowMs: number,
  modelId?: string,
): Reading[] {
  return readings
    .filter(
      (reading) =>
        !hasReset(reading, nowMs) && (modelId === undefined || bindsModel(reading, modelId)),
    )
    .toSorted((a, b) => b.used - a.used);
}

export function isUnderPressure(used: number): boolean {
  return used >= PRESSURE_AT;
}

const exactly = (fraction: number): number => Math.round(fraction * 1e6) / 1e6;

/** No session of this kind starts once a window is this full. */
export function ceiling(reserves: Reserves, builds: boolean): number {
  return exactly(1 - reserves.operator - (builds ? reserves.review : 0));
}

/** The usage at which a builder is stopped. It is above the ceiling, so that a new one makes progress. */
export function stopAt(reserves: Reserves, builds: boolean): number {
  return exactly(1 - reserves.operator - (builds ? reserves.review / 2 : 0));
}

/** How many builders a channel may run: all of them at half full, falling to one at the ceiling. */
export function builderSlots(used: number, reserves: Reserves, concurrency: number): number {
  const top = ceiling(reserves, true);
  if (used <= SLOWS_AT || top <= SLOWS_AT) return concurrency;
  return Math.max(1, Math.ceil(exactly((concurrency * (top - used)) / (top - SLOWS_AT))));
}

/** A rolling limit that the operator sets for a channel that reports none. */
export type OwnLimit = {
  label: string;
  perMs: number;
  unit: "sessions" | "tokens" | "usd";
  most: number;
};

export type Use = { atMs: number } & Record<OwnLimit["unit"], number>;

/** A reading for such a limit. It "resets" when enough use has aged out to bring it under `below`. */
export function ownReading(
  limit: OwnLimit,
  uses: readonly Use[],
  below: number,
  nowMs: number,
): Reading {
  const inside = uses
    .filter(({ atMs }) => atMs > nowMs - limit.perMs)
    .toSorted((a, b) => a.atMs - b.atMs);
  const total = inside.reduce((sum, use) => sum + use[limit.unit], 0);
  let left = total;
  const turning = inside.find((use) => exactly((left -= use[limit.unit]) / limit.most) < below);
  const resetsAtMs = (turning?.atMs ?? nowMs) + limit.perMs;
  return { window: limit.label, used: exactly(total / limit.most), resetsAtMs, atMs: nowMs };
}
