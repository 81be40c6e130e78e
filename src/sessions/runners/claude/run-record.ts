import { clip, oneLine } from "../../../core/text";
import type { Outcome } from "../../../core/workflows/session";
import { sandboxRefused } from "../../preflight";
import { accountRemedy } from "../account-refusals";
import type { ClaudeEvent, ResultEvent } from "./events";

/** The few facts of a stream that decide its ending. */
export type RunRecord = {
  model: string | null;
  /** Unset while a turn is under way, since its cost and its outcome are then both unknown. */
  result?: ResultEvent;
  /** The kind of the API error that ended the turn. */
  apiError?: string;
  limitResetsAtMs?: number;
};

/** Claude Code reports its own errors as messages from this model. */
const NO_MODEL = "<synthetic>";

export function isModelReply(event: ClaudeEvent): boolean {
  return event.type === "assistant" && event.message.model !== NO_MODEL;
}

export function recordEvent(record: RunRecord, event: ClaudeEvent): RunRecord {
  switch (event.type) {
    case "system":
      if (event.subtype !== "init") return record;
      return { ...record, model: record.model ?? event.model ?? null, result: undefined };
    case "assistant": {
      const model = isModelReply(event) ? event.message.model : record.model;
      return { ...record, model, apiError: event.error };
    }
    case "rate_limit_event": {
      const { status, resetsAt } = event.rate_limit_info;
      const isReached = status === "rejected" && resetsAt !== undefined;
      return { ...record, limitResetsAtMs: isReached ? resetsAt * 1000 : undefined };
    }
    case "result":
      return { ...record, result: event };
    default:
      return record;
  }
}

/** The total is cumulative. For a model it does not know, Claude Code makes up a price. */
export function costOf({ result }: RunRecord): number | null {
  const isGuess = Object.values(result?.modelUsage ?? {}).some(
    (use) => use.costBasis === "unknown",
  );
  return isGuess ? null : (result?.total_cost_usd ?? null);
}

/** Undefined without a result. Exit code and `subtype` both say success for runs that failed. */
export function outcomeOf(record: RunRecord, tail: string): Outcome | undefined {
  const { result } = record;
  if (!result) return undefined;
  const reason = result.terminal_reason ?? undefined;
  if (!result.is_error && (reason ?? "completed") === "completed") {
    return { kind: "finished", output: result.structured_output };
  }

  const said = clip(oneLine(result.result ?? result.errors?.join(" ") ?? ""), 500);
  if (reason === "budget_exhausted") return { kind: "overBudget" };
  if (reason === "api_error") return apiOutcome(record, said, tail);
  if (!reason && /sandbox/i.test(said)) return { kind: "cannotRun", ...sandboxRefused(said) };
  return {
    kind: "failed",
    because: FAILURES.get(reason ?? "") ?? `Claude Code failed: ${said || reason}`,
    tail,
  };
}

const FAILURES = new Map([
  ["max_turns", "It reached its cap on turns."],
  ["structured_output_retry_exhausted", "It could not give its result in the required shape."],
]);

const MACHINE_FAULTS = new Map([
  [
    "authentication_failed",
    "Run `claude auth login`, or check the key in the variable that the channel's keyEnv names.",
  ],
  ["billing_error", "Add credit to the account, or route the work to another channel."],
  [
    "model_not_found",
    "Correct the model's id, or the channel's baseUrl, in Millwright's settings.yaml.",
  ],
]);

function apiOutcome(record: RunRecord, said: string, tail: string): Outcome {
  const kind = record.apiError ?? "";
  const status = record.result?.api_error_status;
  if (kind === "rate_limit" || status === 429) {
    return { kind: "rateLimited", because: said, resumesAtMs: record.limitResetsAtMs ?? null };
  }
  const because = `Claude Code could not use the model: ${said}`;
  const next = MACHINE_FAULTS.get(
    status === 401 || status === 403 ? "authentication_failed" : kind,
  );
  if (next) return { kind: "cannotRun", because, next };
  if (kind === "server_error" || (status ?? 0) >= 500) return { kind: "outage", because };
  const remedy = accountRemedy(said);
  return remedy ? { kind: "cannotRun", because, next: remedy } : { kind: "failed", because, tail };
}
