// What a session may still spend when another worker takes it over.
import { CAUTIOUS_PRICE, estimateUsd, type Price } from "./cost";
import type { Meter } from "./meter";

type Allowance = { usd: number | null; price: Price | null };
type Used = { costUsd: number | null; meter: Pick<Meter, "tokens"> };

/** A session that has less than this share left would run out before finishing anything. */
const MIN_SHARE = 0.1;

/**
 * What the next attempt may spend: all attempts share one reservation. Undefined if the session must be
 * admitted again, because little is left or a strict budget has met an unknown cost.
 */
export function allowanceLeft<Own extends Allowance>(
  allowance: Own,
  earlier: readonly Used[],
  isStrict: boolean,
): Own | undefined {
  const { usd, price } = allowance;
  if (usd === null || earlier.length === 0) return allowance;
  if (isStrict && earlier.some(({ costUsd }) => costUsd === null)) return undefined;
  const usedUsd = ({ costUsd, meter: { tokens } }: Used): number => {
    if (tokens && (price || costUsd === null)) return estimateUsd(tokens, price ?? CAUTIOUS_PRICE);
    return costUsd ?? 0;
  };
  const leftUsd = earlier.reduce((left, used) => left - usedUsd(used), usd);
  return leftUsd < usd * MIN_SHARE ? undefined : { ...allowance, usd: leftUsd };
}
