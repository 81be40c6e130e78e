import * as z from "zod";
import type { Billing } from "./cost";
import { type Account, readingSchema } from "./meter";

/** Why no session may start on a channel. */
const holdSchema = z.object({
  because: z.string(),
  next: z.string(),
  /** Null when only the operator can end it. */
  untilMs: z.number().nullable(),
});
export type Hold = z.infer<typeof holdSchema>;

/** What the engine has learnt of a channel. */
export const channelStateSchema = z.object({
  /** The settings that all this was learnt under. Other settings may mean another account. */
  setup: z.string(),
  readings: z.array(readingSchema),
  hold: holdSchema.nullable(),
  /** Outages and unexplained rate limits in a row, for the back-off. */
  strikes: z.number(),
  /** The engine that leads does not have this channel's key. */
  lacksKey: z.boolean(),
  /** Whether Claude Code's own sign-in was last seen to be a subscription. */
  isSubscription: z.boolean().nullable(),
  /** Its replies last said that each token is paid for, which outweighs its `billing`. */
  billsPerToken: z.boolean().optional(),
});
export type ChannelState = z.infer<typeof channelStateSchema>;

export const NEW_CHANNEL: ChannelState = {
  setup: "",
  readings: [],
  hold: null,
  strikes: 0,
  lacksKey: false,
  isSubscription: null,
  billsPerToken: false,
};

/** What a session's replies teach about its channel. */
export function learntFrom(account: Account): Partial<ChannelState> {
  if (account === "metered") return { isSubscription: false };
  // The windows of a subscription that it once was no longer bind it.
  if (account === "perToken") return { isSubscription: false, billsPerToken: true, readings: [] };
  return { isSubscription: true, billsPerToken: false };
}

type Identity = {
  runner: "claude" | "api" | "command";
  billing?: Billing;
  keyEnv?: string;
  keyStored: boolean;
  baseUrl?: string;
  env: Record<string, string>;
  passEnv: string[];
};

function hasOwnKey({ keyEnv, keyStored }: Identity): boolean {
  return keyStored || keyEnv !== undefined;
}

/**
 * Claude Code sends its sign-in to any endpoint unless it has a key. Only a proxy on this machine,
 * or a channel that says it is a subscription, should get that.
 */
export function needsStandInKey(channel: Identity): boolean {
  const { runner, baseUrl, billing, env, passEnv } = channel;
  const isGivenOne = [...Object.keys(env), ...passEnv].some((name) =>
    /^ANTHROPIC_(API_KEY|AUTH_TOKEN)$/.test(name),
  );
  if (runner !== "claude" || baseUrl === undefined || hasOwnKey(channel) || isGivenOne)
    return false;
  const isLocal = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/.test(hostOf(channel) ?? "");
  return billing === undefined ? !isLocal : billing !== "subscription";
}

function hostOf({ baseUrl = "" }: Identity): string | undefined {
  return /^\w+:\/\/(?:[^@/]*@)?([^/?#]+)/.exec(baseUrl)?.[1];
}

/** Only the provider's replies can say what kind of account such a channel is. */
export function usesOwnSignIn(channel: Identity): boolean {
  return channel.runner === "claude" && channel.billing === undefined && !hasOwnKey(channel);
}

/** A sign-in may be to a pay-as-you-go account, so it is metered until it is seen not to be. */
export function billingOf(channel: Identity, state: ChannelState): Billing {
  if (state.billsPerToken) return "metered";
  if (usesOwnSignIn(channel) && state.isSubscription) return "subscription";
  return channel.billing ?? "metered";
}

function payer(channel: Identity, state: ChannelState): string {
  if (billingOf(channel, state) === "free") return "nobody (free)";
  if (channel.keyStored) return "the key stored in the editor";
  if (channel.keyEnv !== undefined) return `the key in ${channel.keyEnv}`;
  if (needsStandInKey(channel)) return "no account";
  if (channel.runner === "command") return "its program's own account";
  if (billingOf(channel, state) === "subscription") return "your Claude subscription";
  return state.isSubscription === false
    ? "your Claude Code sign-in (metered)"
    : "your Claude Code sign-in";
}

/** Completes "billed to …". */
export function accountOf(channel: Identity, state: ChannelState): string {
  const host = hostOf(channel);
  return payer(channel, state) + (host === undefined ? "" : ` at ${host}`);
}
