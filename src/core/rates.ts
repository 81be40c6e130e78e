// Rates from small samples, and how far they can be trusted.
import * as z from "zod/mini";

/** `low` and `high` are its 95% interval, from 0 to 1. */
export const rateSchema = z.object({
  count: z.number(),
  of: z.number(),
  low: z.number(),
  high: z.number(),
});
export type Rate = z.infer<typeof rateSchema>;

const Z_95 = 1.959964;

/** Wilson's interval, which holds up at none and at all. */
export function rateOf(count: number, of: number): Rate {
  if (of === 0) return { count, of, low: 0, high: 1 };
  const square = Z_95 ** 2;
  const middle = (count + square / 2) / (of + square);
  const half = (Z_95 * Math.sqrt((count * (of - count)) / of + square / 4)) / (of + square);
  const rounded = (share: number): number => Math.abs(Math.round(share * 1e6) / 1e6);
  return { count, of, low: rounded(middle - half), high: rounded(middle + half) };
}

export function rateAmong<T>(all: readonly T[], counts: (one: T) => boolean): Rate {
  return rateOf(all.filter(counts).length, all.length);
}

/** Such as "14 of 20" and "(48–85%)". */
export function rateLines({ count, of, low, high }: Rate): string[] {
  if (of === 0) return ["–"];
  return [`${count} of ${of}`, `(${Math.round(low * 100)}–${Math.round(high * 100)}%)`];
}

/** The chance that a fair coin splits so unevenly, either way: the exact sign test. */
export function chanceOfSplit(one: number, other: number): number {
  const tosses = one + other;
  // In logarithms, since the first term underflows past a thousand tosses.
  let [logTerm, chance] = [-tosses * Math.LN2, 0];
  for (let heads = 0; heads <= Math.min(one, other); heads++) {
    chance += Math.exp(logTerm);
    logTerm += Math.log((tosses - heads) / (heads + 1));
  }
  return Math.min(1, 2 * chance);
}
