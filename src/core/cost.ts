/** Unknown if any part is: a guess of zero would hide spending. */
export function totalUsd(parts: readonly (number | null)[]): number | null {
  if (parts.includes(null)) return null;
  const total = parts.reduce<number>((sum, part) => sum + (part ?? 0), 0);
  return Math.round(total * 1e6) / 1e6;
}

export function costText(usd: number | null): string {
  if (usd === null) return "cost unknown";
  return usd > 0 && usd < 0.005 ? "under $0.01" : `$${usd.toFixed(2)}`;
}
