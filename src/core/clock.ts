// What becomes of a stored time when the clock is found to have gone back.
import { DAY_MS } from "./time";

/** A step smaller than this holds nothing up for long enough to matter. */
export const CLOCK_TOLERANCE_MS = 60_000;
/** A day past the longest usage window. */
export const LONGEST_HOLD_MS = 8 * DAY_MS;

/** The clock read `fromMs`, and then `toMs`, which is earlier. */
export type SetBack = { fromMs: number; toMs: number };

/**
 * `past` says when something happened, and `timer` when a wait ends. A `window` is a person's time to
 * object. A `reset` is a provider's word, by its own clock.
 */
export type TimeKind = "past" | "timer" | "window" | "reset";

/**
 * For a time after `toMs`. As far as can be, no time passes: what was spent a moment ago counts
 * against today and no later day, and a wait has as long to run as it had.
 */
export function redated(kind: TimeKind, ms: number, { fromMs, toMs }: SetBack): number {
  const shiftedMs = ms - (fromMs - toMs);
  switch (kind) {
    // A shift of a few hours could carry today's spending into yesterday.
    case "past":
      return fromMs - toMs > DAY_MS ? shiftedMs : toMs;
    case "timer":
      return Math.max(shiftedMs, toMs);
    // One that was still open at a later time was never subject to the wrong clock.
    case "window":
      return ms > fromMs ? shiftedMs : ms;
    case "reset":
      return ms > toMs + LONGEST_HOLD_MS ? shiftedMs : ms;
  }
}

/** The clock has come back to where it was, so it was the earlier reading that was wrong. */
export function isTakenBack({ fromMs }: SetBack, nowMs: number): boolean {
  return nowMs >= fromMs;
}

/** The clock has run on from the earlier reading for long enough to be believed. */
export function isConfirmed({ fromMs, toMs }: SetBack, nowMs: number): boolean {
  return nowMs - toMs > Math.min((fromMs - toMs) / 2, 2 * DAY_MS);
}
