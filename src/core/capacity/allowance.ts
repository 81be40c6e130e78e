// What a session may still spend when another worker takes it over.
import { CAUTIOUS_PRICE, estimateUsd, type Price } from "./cost";
import type { Meter } from "./meter";

type Allowance = { usd: number | null; price: Price | null };
type Used = { costUsd: number | null; meter: Pick<Meter, "tokens"> };

/** Less than this share of the allowance would only be spent for nothing. */
const LEAST_SHARE = 0.1;

/**
 * All attempts share the money that was set aside once. Undefined means that only admission can
 * allow more: little is left, or a strict budget has met a cost that nobody knows.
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
  return leftUsd < usd * LEAST_SHARE ? undefined : { ...allowance, usd: leftUsd };
}
