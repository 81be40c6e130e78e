import * as z from "zod";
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
  /** The settings that this state was recorded under. Other settings may mean another account. */
  setup: z.string(),
  readings: z.array(readingSchema),
  hold: holdSchema.nullable(),
  /** Consecutive outages and unexplained rate limits, for the back-off. */
  strikes: z.number(),
  /** The engine that leads does not have this channel's key. */
  lacksKey: z.boolean(),
  /** Whether Claude Code's own sign-in was last seen to be a subscription. */
  isSubscription: z.boolean().nullable(),
  /** Its latest replies showed per-token billing, which overrides its `billing` setting. */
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

/** Updates a channel's state from a session's replies. */
export function learntFrom(account: Account): Partial<ChannelState> {
  if (account === "metered") return { isSubscription: false };
  // It is no longer a subscription, so the old usage windows do not apply.
  if (account === "perToken") return { isSubscription: false, billsPerToken: true, readings: [] };
  return { isSubscription: true, billsPerToken: false };
}

export function hasOwnKey({ keyEnv, keyStored }: { keyEnv?: string; keyStored: boolean }): boolean {
  return keyStored || keyEnv !== undefined;
}

export function hostOf({ baseUrl = "" }: { baseUrl?: string }): string | undefined {
  return /^\w+:\/\/(?:[^@/]*@)?([^/?#]+)/.exec(baseUrl)?.[1];
}
