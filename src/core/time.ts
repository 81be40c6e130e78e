export const DAY_MS = 86_400_000;

/** A span as a person would say it, such as "2h 5m". It never says zero. */
export function spanText(spanMs: number): string {
  if (spanMs < 59_500) return `${Math.max(1, Math.round(spanMs / 1000))}s`;
  const minutes = Math.round(spanMs / 60_000);
  const [days, hours] = [Math.floor(minutes / 1440), Math.floor(minutes / 60) % 24];
  const parts = days > 0 ? [`${days}d`, `${hours}h`] : [`${hours}h`, `${minutes % 60}m`];
  return parts.filter((part) => !part.startsWith("0")).join(" ");
}
