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
