import { CAUTIOUS_PRICE, estimateUsd } from "../../core/capacity/cost";
import {
  bindsModel,
  EMPTY_METER,
  mergeReadings,
  type Meter,
  percent,
  windowName,
} from "../../core/capacity/meter";
import type { Outcome } from "../../core/workflows/session";
import { saysDiskIsFull } from "../../system/disk";
import { raiseSignal } from "../../system/signal";
import { writeAtomically } from "../../system/atomic-write";
import type { AgentWork } from "../spec";
import type { Session } from "./session";

/** Keeps what a session has used on disk, and knows when that is more than it was allowed. */
export class LiveMeter {
  #meter = EMPTY_METER;

  constructor(
    private readonly session: Session,
    private readonly work: AgentWork,
  ) {}

  get value(): Meter {
    return this.#meter;
  }

  record(changes: Partial<Meter>): void {
    const readings = mergeReadings(this.#meter.readings, changes.readings ?? []);
    this.#meter = { ...this.#meter, ...changes, readings };
    try {
      writeAtomically(this.session.files.meter, JSON.stringify(this.#meter));
    } catch (error) {
      // Limits are enforced from memory, and a later write catches up.
      if (!saysDiskIsFull(String(error))) throw error;
    }
    if (changes.readings) raiseSignal(this.session.signalsFolder);
  }

  /** After a reply: why the agent must make no further request, if it must not. */
  breach(): Outcome | undefined {
    const { tokens, readings, account, knowsPrice } = this.#meter;
    const { usd, price, stopAtUse, overage, subscriptionOnly } = this.work.allowance;
    const binding = readings.filter((reading) => bindsModel(reading, this.work.model));
    const [fullest] = binding.toSorted((a, b) => b.used - a.used);
    if (usd === null && account === "perToken")
      return { kind: "halted", because: "The account is billed per token, so budgets now apply." };
    if (subscriptionOnly && (account ?? "metered") === "metered") {
      const because = "The sign-in no longer shows a subscription's window, so budgets now apply.";
      return { kind: "halted", because };
    }
    if (account === "overage" && !overage) {
      const because = "The plan now bills paid overage, which the channel does not allow.";
      return { kind: "rateLimited", because, resumesAtMs: fullest?.resetsAtMs ?? null };
    }
    if (fullest && stopAtUse !== null && fullest.used >= stopAtUse) {
      const because = `It was stopped at ${percent(fullest.used)} of the ${windowName(fullest)} limit.`;
      return { kind: "halted", because };
    }
    // Where Claude Code knows the price and the settings give none, it enforces the budget itself.
    const counted = price ?? (knowsPrice ? null : CAUTIOUS_PRICE);
    const isSpent =
      usd !== null && counted !== null && tokens !== null && estimateUsd(tokens, counted) >= usd;
    return isSpent ? { kind: "overBudget" } : undefined;
  }
}
