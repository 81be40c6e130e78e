// Reads tokens, usage windows and the paying account from Claude Code's stream.
import { addTokens, NO_TOKENS, type Tokens } from "../../../core/capacity/cost";
import {
  type Account,
  dearerAccount,
  type Meter,
  type Reading,
} from "../../../core/capacity/meter";
import type { ClaudeEvent, RateLimitInfo, ResultEvent, StreamUsage } from "./events";

const KNOWN_STATUSES = new Set(["allowed", "allowed_warning", "rejected"]);
const SUBSCRIPTION_WINDOWS = new Set([
  "five_hour",
  "seven_day",
  "seven_day_opus",
  "seven_day_sonnet",
]);

function showsWindow({
  rateLimitType = "",
  resetsAt,
  unifiedWindows = {},
}: RateLimitInfo): boolean {
  const named = [
    ...Object.keys(unifiedWindows),
    ...(resetsAt === undefined ? [] : [rateLimitType]),
  ];
  return named.some((window) => SUBSCRIPTION_WINDOWS.has(window));
}

/**
 * Claude Code sends rate-limit events for every kind of account. It is a subscription only if the
 * event shows a window of one, and holds nothing that we do not know.
 */
function accountShownBy(info: RateLimitInfo): Account {
  const { status, rateLimitType, isUsingOverage, overageInUse } = info;
  const hasWindow = showsWindow(info);
  if (rateLimitType === "overage") return hasWindow ? "overage" : "perToken";
  // Claude Code sets this when a subscription's limit has refused the request, named or not.
  if (isUsingOverage) return "overage";
  if (overageInUse) return hasWindow ? "overage" : "perToken";

  const isKnown =
    KNOWN_STATUSES.has(status) &&
    isUsingOverage === false &&
    (rateLimitType === undefined || SUBSCRIPTION_WINDOWS.has(rateLimitType));
  return hasWindow && isKnown ? "subscription" : "metered";
}

/** Only the result says whether Claude Code knew the price. Until then the model's name has to do. */
const PRICED_MODEL = /claude-(.+-)?(haiku|sonnet|opus|fable|mythos)/;

/** Any other window than the usual ones counts only when the event is about it, and only for `model`. */
function readingsOf(info: RateLimitInfo, model: string, atMs: number): Reading[] {
  const windows = { ...info.unifiedWindows };
  const { status, rateLimitType, resetsAt } = info;
  const utilization = status === "rejected" ? 1 : info.utilization;
  // The window that the event is about may be one that the list leaves out.
  if (
    rateLimitType &&
    rateLimitType !== "overage" &&
    resetsAt !== undefined &&
    utilization !== undefined
  ) {
    windows[rateLimitType] = { utilization, resetsAt };
  }
  return Object.entries(windows)
    .filter(([window]) => SUBSCRIPTION_WINDOWS.has(window) || window === rateLimitType)
    .map(([window, state]) => ({
      window,
      ...(!SUBSCRIPTION_WINDOWS.has(window) && { model }),
      used: state.utilization,
      resetsAtMs: state.resetsAt * 1000,
      atMs,
    }));
}

/** Counts as replies stream in, since the totals of a killed process are lost with its result. */
export class UsageReader {
  #earlierReplies = NO_TOKENS;
  #reply = NO_TOKENS;

  /** `model` is the id that the settings give. */
  constructor(private readonly model: string) {}

  /** What this event changes in the meter, if anything. */
  read(event: ClaudeEvent, meter: Meter, nowMs: number): Partial<Meter> | undefined {
    if (event.type === "rate_limit_event") {
      const info = event.rate_limit_info;
      const account = dearerAccount(meter.account, accountShownBy(info));
      return { account, readings: readingsOf(info, this.model, nowMs) };
    }
    if (event.type === "system" && event.subtype === "init")
      return { knowsPrice: meter.knowsPrice ?? PRICED_MODEL.test(event.model ?? "") };
    if (event.type === "stream_event") return this.#count(event.event);
    if (event.type !== "result") return undefined;

    const uses = Object.values(event.modelUsage ?? {});
    if (uses.length === 0) return undefined;
    const tokens = uses
      .map((use) => ({
        input: use.inputTokens ?? 0,
        output: use.outputTokens ?? 0,
        cacheRead: use.cacheReadInputTokens ?? 0,
        cacheWrite: use.cacheCreationInputTokens ?? 0,
      }))
      .reduce(addTokens);
    // The result's totals are cumulative, and include requests that were never streamed to us.
    [this.#earlierReplies, this.#reply] = [tokens, NO_TOKENS];
    const knowsPrice = uses.every(({ costBasis }) => costBasis !== "unknown");
    return { tokens, knowsPrice, account: meter.account ?? "metered" };
  }

  #count(event: {
    type: string;
    usage?: StreamUsage;
    message?: { usage?: StreamUsage };
  }): { tokens: Tokens } | undefined {
    const usage = event.usage ?? event.message?.usage;
    if (!usage) return undefined;
    if (event.type === "message_start") {
      [this.#earlierReplies, this.#reply] = [
        addTokens(this.#earlierReplies, this.#reply),
        NO_TOKENS,
      ];
    }
    // Within one reply, each figure replaces the one before.
    this.#reply = {
      input: usage.input_tokens ?? this.#reply.input,
      output: usage.output_tokens ?? this.#reply.output,
      cacheRead: usage.cache_read_input_tokens ?? this.#reply.cacheRead,
      cacheWrite: usage.cache_creation_input_tokens ?? this.#reply.cacheWrite,
    };
    return { tokens: addTokens(this.#earlierReplies, this.#reply) };
  }
}

/**
 * A resumed session's totals include the sessions before it, which have been charged already. The
 * function gives each result the totals of this process alone.
 */
export function withoutEarlierUse(): (event: ClaudeEvent) => ClaudeEvent {
  const uses: NonNullable<ResultEvent["modelUsage"]>[string][] = [];
  return (event) => {
    if (event.type !== "result" || !event.model_usage_since_last_result) return event;
    uses.push(...Object.values(event.model_usage_since_last_result));
    const usd = uses.reduce((sum, { costUSD }) => sum + (costUSD ?? 0), 0);
    return { ...event, modelUsage: Object.fromEntries(uses.entries()), total_cost_usd: usd };
  };
}
