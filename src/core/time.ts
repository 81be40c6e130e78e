export const DAY_MS = 86_400_000;

/** A span as a person would say it, such as "2h 5m". It never says zero. */
export function spanText(spanMs: number): string {
  if (spanMs < 59_500) return `${Math.max(1, Math.round(spanMs / 1000))}s`;
  const minutes = Math.round(spanMs / 60_000);
  const [days, hours] = [Math.floor(minutes / 1440), Math.floor(minutes / 60) % 24];
  const parts = days > 0 ? [`${days}d`, `${hours}h`] : [`${hours}h`, `${minutes % 60}m`];
  return parts.filter((part) => !part.startsWith("0")).join(" ");
}

const FIRST_DELAY_MS = 20_000;
const LONGEST_DELAY_MS = 30 * 60_000;

export function backOffMs(earlierDelays: number): number {
  return Math.min(FIRST_DELAY_MS * 2 ** earlierDelays, LONGEST_DELAY_MS);
}

/** A time further off than any back-off was set by a clock that has since been put back. */
export function isRetryDue(retryAtMs: number, nowMs: number): boolean {
  return retryAtMs <= nowMs || retryAtMs > nowMs + LONGEST_DELAY_MS;
}
