// When chat messages are sent, and when they may make a sound.

/** In minutes after midnight. They run past midnight when `to` is the smaller. */
export type QuietHours = { from: number; to: number };

export function isQuiet(hours: QuietHours | undefined, minuteOfDay: number): boolean {
  if (!hours) return false;
  const [hasBegun, hasEnded] = [minuteOfDay >= hours.from, minuteOfDay >= hours.to];
  return hours.from < hours.to ? hasBegun && !hasEnded : hasBegun || !hasEnded;
}

/** The delay runs from the oldest update. An idle queue has nothing to add, so it skips the delay. */
export function summaryIsDue(
  news: readonly { atMs: number }[],
  moment: { nowMs: number; batchMs: number; isQuiet: boolean; isIdle(): boolean },
): boolean {
  if (news.length === 0 || moment.isQuiet) return false;
  return news.some(({ atMs }) => atMs + moment.batchMs <= moment.nowMs) || moment.isIdle();
}

const MAX_PAUSE_MS = 60_000;

/** How long to wait before calling Telegram again after consecutive failures. */
export function pauseAfter(failures: number): number {
  return Math.min(1000 * 2 ** (failures - 1), MAX_PAUSE_MS);
}
