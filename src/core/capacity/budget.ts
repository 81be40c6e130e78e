// Dollar budgets. Money is set aside before a session starts, so parallel ones cannot overshoot together.
import type { Obstacle } from "../refusal";
import { dollars } from "./cost";

type DenialTopic = "taskBudget" | "sharedBudget" | "unknownCost" | "capacity";

/** The settings that hold a budget which tasks share. */
export const sharedBudgets = ["budget.dailyUsd", "budget.streamUsd", "autoQueue.dailyUsd"] as const;
export type SharedBudget = (typeof sharedBudgets)[number];

/** Why a session cannot start. */
export type Denial = Obstacle & {
  /** When it ends by itself, if it does. */
  untilMs: number | null;
  /** It ends when the sessions that are now running do. */
  isBrief: boolean;
  topic?: DenialTopic;
  budget?: SharedBudget;
};

export type Balance = {
  /** Such as "Today's budget". */
  name: string;
  limitUsd: number;
  spentUsd: number;
  /** Held by sessions that are still running. */
  reservedUsd: number;
  /** Sessions of unknown cost that the operator has not yet acknowledged. */
  unknownSessions: number;
  /** For a run's budget: how many tasks may draw on it at once. Each gets a share. */
  sharers?: number;
  raise: string;
  topic?: DenialTopic;
  budget?: SharedBudget;
  refillsAtMs: number | null;
};

/** Less than this cannot buy a reply. */
const MIN_USD = 0.0001;

/** What the next session may spend. `tooLittleUsd` is a sum that it could not even start on. */
export function reserve(
  balances: readonly Balance[],
  {
    sessionUsd,
    strict,
    tooLittleUsd,
  }: { sessionUsd: number; strict: boolean; tooLittleUsd: number },
): number | Denial {
  if (strict && balances.some(({ unknownSessions }) => unknownSessions > 0)) {
    return {
      because: "A session's cost is unknown, and the budget is strict.",
      next: "Give its model a price in the settings. Then retry, which accepts what is unknown so far.",
      untilMs: null,
      isBrief: false,
      topic: "unknownCost",
    };
  }
  const left = ({ limitUsd, spentUsd }: Balance): number => limitUsd - spentUsd;
  const empty = balances.find((balance) => left(balance) < tooLittleUsd + MIN_USD);
  if (empty) {
    const refill = empty.refillsAtMs === null ? "" : " Otherwise it goes on at midnight.";
    const state = left(empty) < MIN_USD ? "is spent" : "has too little left";
    const because = `${empty.name} of ${dollars(empty.limitUsd)} ${state}.`;
    return {
      because,
      next: `${empty.raise}${refill}`,
      untilMs: empty.refillsAtMs,
      topic: empty.topic ?? "sharedBudget",
      budget: empty.budget,
      isBrief: false,
    };
  }
  const share = (balance: Balance): number => {
    const evenUsd = left(balance) / (balance.sharers ?? 1);
    const freeUsd = left(balance) - balance.reservedUsd;
    // A share that was too small last time would be wasted again.
    if (evenUsd <= tooLittleUsd) return left(balance);
    return (balance.sharers ?? 1) > 1 && freeUsd > evenUsd / 2
      ? Math.min(evenUsd, freeUsd)
      : evenUsd;
  };
  const wantedUsd = Math.min(sessionUsd, ...balances.map(share));
  // Wait rather than start underfunded: running sessions may release their reservations.
  const taken = balances.find((balance) => left(balance) - balance.reservedUsd < wantedUsd - 1e-9);
  if (!taken) return wantedUsd;
  const because = `${taken.name} is set aside for sessions that are running.`;
  return { because, next: "It goes on when one of them ends.", untilMs: null, isBrief: true };
}
