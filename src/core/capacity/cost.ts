import * as z from "zod/mini";
import { plural } from "../text";

export const tokensSchema = z.object({
  input: z.number(),
  output: z.number(),
  cacheRead: z.number(),
  cacheWrite: z.number(),
});
export type Tokens = z.infer<typeof tokensSchema>;

/** Dollars for a million tokens of each kind. */
export type Price = Tokens;

export const NO_TOKENS: Tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

/** Deliberately high. Budgets use it for tokens whose price nobody knows. It is never shown. */
export const CAUTIOUS_PRICE: Price = { input: 10, output: 50, cacheRead: 1, cacheWrite: 12.5 };

const KINDS = ["input", "output", "cacheRead", "cacheWrite"] as const;

export function addTokens(a: Tokens, b: Tokens): Tokens {
  return Object.fromEntries(KINDS.map((kind) => [kind, a[kind] + b[kind]])) as Tokens;
}

export function estimateUsd(tokens: Tokens, price: Price): number {
  return KINDS.reduce((usd, kind) => usd + (tokens[kind] * price[kind]) / 1e6, 0);
}

export const billings = ["subscription", "metered", "free"] as const;
export type Billing = (typeof billings)[number];

/** What one session cost. */
export type Charge = { costUsd: number | null; isEstimate: boolean; billing: Billing | null };

/** A total that keeps estimates, unknown costs and subscription use apart from what is billed. */
export const costSchema = z.object({
  /** The sum of the known costs. */
  usd: z.number(),
  /** How much of `usd` is a subscription's use at API prices, which nobody is billed. */
  equivalentUsd: z.number(),
  isEstimate: z.boolean(),
  unknownSessions: z.number(),
});
export type Cost = z.infer<typeof costSchema>;

const rounded = (usd: number): number => Math.round(usd * 1e6) / 1e6;

export function totalCost(charges: readonly Charge[]): Cost {
  const sum = (parts: readonly Charge[]): number =>
    rounded(parts.reduce((usd, { costUsd }) => usd + (costUsd ?? 0), 0));
  return {
    usd: sum(charges),
    equivalentUsd: sum(charges.filter(({ billing }) => billing === "subscription")),
    isEstimate: charges.some(({ isEstimate }) => isEstimate),
    unknownSessions: charges.filter(({ costUsd }) => costUsd === null).length,
  };
}

export function sumOfCosts(costs: readonly Cost[]): Cost {
  const sum = (field: "usd" | "equivalentUsd" | "unknownSessions"): number =>
    rounded(costs.reduce((total, cost) => total + cost[field], 0));
  return {
    usd: sum("usd"),
    equivalentUsd: sum("equivalentUsd"),
    isEstimate: costs.some(({ isEstimate }) => isEstimate),
    unknownSessions: sum("unknownSessions"),
  };
}

/** Divides a cost. The result is estimated, unknown or unbilled wherever the total is. */
export function costPer(cost: Cost, count: number): Cost | null {
  if (count === 0) return null;
  const part = (usd: number): number => rounded(usd / count);
  return { ...cost, usd: part(cost.usd), equivalentUsd: part(cost.equivalentUsd) };
}

export function billedUsd({ usd, equivalentUsd }: Cost): number {
  return rounded(usd - equivalentUsd);
}

/** Null if any part is unknown: a guess of zero would hide spending. */
export function wholeUsd(cost: Cost): number | null {
  return cost.unknownSessions > 0 ? null : cost.usd;
}

export function dollars(usd: number): string {
  return usd > 0 && usd < 0.005 ? "under $0.01" : `$${usd.toFixed(2)}`;
}

/** The one way to put a cost into words. */
export function costText(cost: Cost): string {
  const { usd, equivalentUsd, isEstimate, unknownSessions } = cost;
  if (unknownSessions > 0 && usd === 0) return "cost unknown";
  const billed = billedUsd(cost);
  const parts = [
    (billed > 0 || equivalentUsd === 0) && dollars(billed),
    equivalentUsd > 0 && `${dollars(equivalentUsd)} API-price equivalent`,
    unknownSessions > 0 && "an unknown amount",
  ];
  return `${isEstimate ? "est. " : ""}${parts.filter(Boolean).join(" + ")}`;
}

/** Such as "2 rounds" and its cost. Nothing before the first round. */
export function spending({ rounds, cost }: { rounds: number; cost: Cost }): string[] {
  return rounds > 0 ? [plural(rounds, "round"), costText(cost)] : [];
}
