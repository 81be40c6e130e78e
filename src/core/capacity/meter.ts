import * as z from "zod/mini";
import { tokensSchema } from "./cost";

/** How full one of a channel's usage windows was at some instant. */
export const readingSchema = z.object({
  /** As the provider names it, such as "five_hour" or "input-tokens". */
  window: z.string(),
  /** The model that met it, where the window's name does not say which it binds. */
  model: z.optional(z.string()),
  /** From 0 to 1. */
  used: z.number(),
  resetsAtMs: z.number(),
  atMs: z.number(),
});
export type Reading = z.infer<typeof readingSchema>;

/**
 * What a provider's replies show of the account, from the cheapest case to the dearest. `metered`
 * is any reply that does not show a subscription's window. `perToken` and `overage` say outright
 * that they are paid for: the first with no subscription, and the second on top of one.
 */
const accounts = ["subscription", "metered", "perToken", "overage"] as const;
export type Account = (typeof accounts)[number];

export function dearerAccount(earlier: Account | null, later: Account): Account {
  return earlier !== null && accounts.indexOf(earlier) > accounts.indexOf(later) ? earlier : later;
}

/** What a session has used so far. It is saved as it changes, so it survives a kill. */
export const meterSchema = z.object({
  tokens: z.nullable(tokensSchema),
  readings: z.array(readingSchema),
  /** The most expensive kind that any reply has shown. Null before the first. */
  account: z.nullable(z.enum(accounts)),
  /** Claude Code knows the model's price, and so can hold the session to its budget. */
  knowsPrice: z.optional(z.boolean()),
  /** Ids of the operator's notes that the model has answered, available before the session ends. */
  heard: z.optional(z.array(z.number())),
});
export type Meter = z.infer<typeof meterSchema>;

export const EMPTY_METER: Meter = { tokens: null, readings: [], account: null };

/** The newest reading of each window. */
export function mergeReadings(earlier: readonly Reading[], later: readonly Reading[]): Reading[] {
  const oldestFirst = [...earlier, ...later].toSorted((a, b) => a.atMs - b.atMs);
  return [...new Map(oldestFirst.map((reading) => [windowName(reading), reading])).values()];
}

/** A window such as "seven_day_opus" binds only the models that it names. */
export function bindsModel({ window, model }: Reading, modelId: string): boolean {
  if (model !== undefined) return model === modelId;
  const family = /^seven_day_([a-z]+)$/.exec(window)?.[1];
  return family === undefined || modelId.includes(family);
}

export function windowName({ window, model }: Reading): string {
  const named = window.replace("five_hour", "5-hour").replace("seven_day", "7-day");
  return named.replaceAll(/_|-(?=tokens)/g, " ") + (model === undefined ? "" : ` (${model})`);
}

export function percent(fraction: number): string {
  return `${Math.round(fraction * 100)}%`;
}
