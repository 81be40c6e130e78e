// Adjusts stored times after the system clock has gone back.
import { DAY_MS } from "./time";

/** Smaller steps back delay nothing for long enough to matter. */
export const CLOCK_TOLERANCE_MS = 60_000;
/** A day past the longest usage window. */
export const MAX_HOLD_MS = 8 * DAY_MS;

/** The clock read `fromMs`, and then `toMs`, which is earlier. */
export type ClockJump = { fromMs: number; toMs: number };

/**
 * `past` is when something happened, `timer` when a wait ends, `window` when a veto window closes, and
 * `reset` a time that a provider gave by its own clock.
 */
export type TimeKind = "past" | "timer" | "window" | "reset";

/**
 * Adjusts a time after `toMs` as if no time had passed: recent spending counts against today and no later
 * day, and a wait keeps its remaining length.
 */
export function adjustedTime(kind: TimeKind, ms: number, { fromMs, toMs }: ClockJump): number {
  const shiftedMs = ms - (fromMs - toMs);
  switch (kind) {
    // A shift of a few hours could carry today's spending into yesterday.
    case "past":
      return fromMs - toMs > DAY_MS ? shiftedMs : toMs;
    case "timer":
      return Math.max(shiftedMs, toMs);
    // A window that was still open at a later time was not set by the wrong clock.
    case "window":
      return ms > fromMs ? shiftedMs : ms;
    case "reset":
      return ms > toMs + MAX_HOLD_MS ? shiftedMs : ms;
  }
}

/** Whether the clock has returned to where it was, so that the step back was the error. */
export function isClockRestored({ fromMs }: ClockJump, nowMs: number): boolean {
  return nowMs >= fromMs;
}

/** Whether the clock has kept running from the earlier time for long enough to be trusted. */
export function isConfirmed({ fromMs, toMs }: ClockJump, nowMs: number): boolean {
  return nowMs - toMs > Math.min((fromMs - toMs) / 2, 2 * DAY_MS);
}
