// Which account pays for a channel's sessions, and how.
import { FREE_ACCOUNT } from "../core/billing-words";
import { type ChannelState, hasOwnKey, hostOf } from "../core/capacity/channel";
import type { Billing } from "../core/capacity/cost";
import { keySource } from "./keys";
import { type RunnerChannel, runnerOf } from "./runners/table";

/** Only the provider's replies can say what kind of account such a channel is. */
export function usesOwnSignIn(channel: RunnerChannel): boolean {
  const { hasSignIn = false } = runnerOf(channel);
  return hasSignIn && channel.billing === undefined && !hasOwnKey(channel);
}

/** A sign-in may be to a pay-as-you-go account, so it is metered until it is seen not to be. */
export function billingOf(channel: RunnerChannel, state: ChannelState): Billing {
  if (state.billsPerToken) return "metered";
  if (usesOwnSignIn(channel) && state.isSubscription) return "subscription";
  return channel.billing ?? "metered";
}

function payer(channel: RunnerChannel, state: ChannelState): string {
  const billing = billingOf(channel, state);
  if (billing === "free") return FREE_ACCOUNT;
  if (channel.keyStored) return "the key stored in the editor";
  if (channel.keyEnv !== undefined) return keySource(channel);
  return runnerOf(channel).keylessPayer(channel, billing, state.isSubscription === false);
}

/** Completes "billed to …". */
export function accountOf(channel: RunnerChannel, state: ChannelState): string {
  const host = hostOf(channel);
  return payer(channel, state) + (host === undefined ? "" : ` at ${host}`);
}
