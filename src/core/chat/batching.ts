// When the phone is told, and when it may ring.

/** In minutes after midnight. They run past midnight when `to` is the smaller. */
export type QuietHours = { from: number; to: number };

export function isQuiet(hours: QuietHours | undefined, minuteOfDay: number): boolean {
  if (!hours) return false;
  const [hasBegun, hasEnded] = [minuteOfDay >= hours.from, minuteOfDay >= hours.to];
  return hours.from < hours.to ? hasBegun && !hasEnded : hasBegun || !hasEnded;
}

/** News gathers from its oldest piece on. An idle line has nothing to add, so it need not wait. */
export function summaryIsDue(
  news: readonly { atMs: number }[],
  moment: { nowMs: number; batchMs: number; isQuiet: boolean; isIdle(): boolean },
): boolean {
  if (news.length === 0 || moment.isQuiet) return false;
  return news.some(({ atMs }) => atMs + moment.batchMs <= moment.nowMs) || moment.isIdle();
}

const LONGEST_PAUSE_MS = 60_000;

/** How long to leave Telegram alone after so many failures in a row. */
export function pauseAfter(failures: number): number {
  return Math.min(1000 * 2 ** (failures - 1), LONGEST_PAUSE_MS);
}
