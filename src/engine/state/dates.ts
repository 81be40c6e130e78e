// Conversions to calendar days. The rules in core know only milliseconds.

/** Local midnight, `days` days on. */
export function midnightMs(nowMs: number, days = 0): number {
  const day = new Date(nowMs);
  return new Date(day.getFullYear(), day.getMonth(), day.getDate() + days).getTime();
}

/** In ISO 8601, as the CLI's JSON gives every instant. */
export const iso = (atMs: number): string => new Date(atMs).toISOString();

/** The local day, such as "2026-03-29". */
export function dateOf(atMs: number): string {
  return iso(atMs - new Date(atMs).getTimezoneOffset() * 60_000).slice(0, 10);
}
