// What a session has cost, and which kind of account paid.
import type { Channel } from "../../config/channels";
import { type Billing, CAUTIOUS_PRICE, type Charge, estimateUsd } from "../../core/capacity/cost";
import type { Meter } from "../../core/capacity/meter";
import type { Ending } from "../../core/workflows/session";
import { usesOwnSignIn } from "../../sessions/billing";
import { runnerOf } from "../../sessions/runners/table";
import type { Session } from "../../store/sessions";
import type { HomeContext } from "../state/context";
import { usableSettings } from "../state/project-context";

/** Only a subscription's replies carry usage windows, so a reply without them is metered. */
export function accountSeen({ account }: Meter, { outcome }: Ending): Meter["account"] {
  return account ?? (outcome.kind === "halted" ? "metered" : null);
}

function billingSeen(
  session: Session,
  channel: Channel | undefined,
  account: Meter["account"],
): Billing | null {
  if (account === "overage" || account === "perToken") return "metered";
  return channel && usesOwnSignIn(channel) && account !== null ? account : session.billing;
}

/** `assumedUsd` is what budgets count in place of a cost that is unknown. */
export function chargeFor(
  context: Pick<HomeContext, "home">,
  session: Session,
  ending: Ending,
  meter: Meter,
): Charge & Pick<Session, "assumedUsd"> {
  const channel = usableSettings(context)?.channels.find(({ name }) => name === session.channel);
  const plain = {
    billing: billingSeen(session, channel, accountSeen(meter, ending)),
    isEstimate: false,
    assumedUsd: null,
  };
  const { price, reservedUsd } = session;
  const { tokens } = meter;
  if (plain.billing === "free") return { ...plain, costUsd: 0 };
  const isListPrice = channel && runnerOf(channel).reportsListPrices;
  if (price && tokens && (ending.costUsd === null || isListPrice)) {
    return { ...plain, costUsd: estimateUsd(tokens, price), isEstimate: true };
  }
  if (ending.costUsd !== null || !tokens) return { ...plain, costUsd: ending.costUsd };
  // Claude Code was killed before its result, but would have stopped by itself at this sum.
  const limitUsd = (meter.knowsPrice ? reservedUsd : null) ?? Infinity;
  const assumedUsd = Math.min(limitUsd, estimateUsd(tokens, CAUTIOUS_PRICE));
  return { ...plain, costUsd: null, assumedUsd };
}
