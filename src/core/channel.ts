import * as z from "zod";
import type { Billing } from "./cost";
import { readingSchema } from "./meter";

/** Why no session may start on a channel. */
const holdSchema = z.object({
  because: z.string(),
  next: z.string(),
  /** Null when only the operator can end it. */
  untilMs: z.number().nullable(),
  /** The settings and key that it was placed under. A change to them lifts it. */
  setup: z.string(),
});
export type Hold = z.infer<typeof holdSchema>;

/** What the engine has learnt of a channel. */
export const channelStateSchema = z.object({
  readings: z.array(readingSchema),
  hold: holdSchema.nullable(),
  /** Outages and unexplained rate limits in a row, for the back-off. */
  strikes: z.number(),
  /** The engine that leads does not have this channel's key. */
  lacksKey: z.boolean(),
  /** Whether Claude Code's own sign-in was last seen to be a subscription. */
  isSubscription: z.boolean().nullable(),
});
export type ChannelState = z.infer<typeof channelStateSchema>;

export const NEW_CHANNEL: ChannelState = {
  readings: [],
  hold: null,
  strikes: 0,
  lacksKey: false,
  isSubscription: null,
};

type Identity = {
  runner: "claude" | "api" | "command";
  billing?: Billing;
  keyEnv?: string;
  keyStored: boolean;
  baseUrl?: string;
  command?: string[];
};

function hasOwnKey({ keyEnv, keyStored }: Identity): boolean {
  return keyStored || keyEnv !== undefined;
}

/** Only the provider's replies can say what kind of account such a channel is. */
export function usesOwnSignIn(channel: Identity): boolean {
  return channel.runner === "claude" && channel.billing === undefined && !hasOwnKey(channel);
}

/** A sign-in may be to a pay-as-you-go account, so it is metered until it is seen not to be. */
export function billingOf(channel: Identity, state: ChannelState): Billing {
  if (usesOwnSignIn(channel) && state.isSubscription) return "subscription";
  return channel.billing ?? "metered";
}

function payer(channel: Identity, state: ChannelState): string {
  if (channel.billing === "free") return "nobody (free)";
  if (channel.keyStored) return "the key stored in the editor";
  if (channel.keyEnv !== undefined) return `the key in ${channel.keyEnv}`;
  if (channel.runner === "command") return "its program's own account";
  if (billingOf(channel, state) === "subscription") return "your Claude subscription";
  return state.isSubscription === false
    ? "your Claude Code sign-in (metered)"
    : "your Claude Code sign-in";
}

/** Completes "billed to …". */
export function accountOf(channel: Identity, state: ChannelState): string {
  const host = /^\w+:\/\/(?:[^@/]*@)?([^/?#]+)/.exec(channel.baseUrl ?? "")?.[1];
  return payer(channel, state) + (host === undefined ? "" : ` at ${host}`);
}
