// Durations, back-offs, and how stored times are adjusted after the system clock has gone back.
export const DAY_MS = 86_400_000;
const FIRST_DELAY_MS = 20_000;
const MAX_DELAY_MS = 30 * 60_000;

/** A duration in words, such as "2h 5m". It is never zero. */
export function spanText(spanMs: number): string {
  if (spanMs < 59_500) return `${Math.max(1, Math.round(spanMs / 1000))}s`;
  const minutes = Math.round(spanMs / 60_000);
  const [days, hours] = [Math.floor(minutes / 1440), Math.floor(minutes / 60) % 24];
  const parts = days > 0 ? [`${days}d`, `${hours}h`] : [`${hours}h`, `${minutes % 60}m`];
  return parts.filter((part) => !part.startsWith("0")).join(" ");
}

export function backOffMs(earlierDelays: number): number {
  return Math.min(FIRST_DELAY_MS * 2 ** earlierDelays, MAX_DELAY_MS);
}

/** A time beyond the longest back-off counts as due: the clock has been set back since. */
export function isRetryDue(retryAtMs: number, nowMs: number): boolean {
  return retryAtMs <= nowMs || retryAtMs > nowMs + MAX_DELAY_MS;
}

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
