import { clip, oneLine } from "../../core/text";
import type { Outcome } from "../../core/workflows/session";
import { accountRemedy } from "./account-refusals";

/** A request to a model that failed. With no status, it got no answer at all. */
export type HttpFailure = {
  status: number | null;
  said: string;
  headers: Record<string, string | string[] | undefined>;
};

/** Google answers a wrong key with 400, and OpenAI an empty account with 429. */
const WRONG_KEY = /API_KEY_INVALID/;
const NO_CREDIT = /insufficient_quota/;

export function retryAfterMs({ headers }: HttpFailure): number | undefined {
  const waitMs = parseFloat(String(headers["retry-after"])) * 1000;
  return Number.isFinite(waitMs) ? waitMs : undefined;
}

export function httpOutcome(failure: HttpFailure, nowMs: number): Outcome {
  const { status, said } = failure;
  const because = `The API answered: ${clip(oneLine(said) || `HTTP ${status}`, 500)}`;
  const cannotRun = (next: string): Outcome => ({ kind: "cannotRun", because, next });
  if (status === 402 || NO_CREDIT.test(said)) return cannotRun("Add credit to the key's account.");
  if (status === 429) {
    const waitMs = retryAfterMs(failure);
    const resumesAtMs = waitMs === undefined ? null : nowMs + waitMs;
    return { kind: "rateLimited", because, resumesAtMs };
  }
  if (status === null || status >= 500) return { kind: "outage", because };
  if (status === 401 || status === 403 || WRONG_KEY.test(said))
    return cannotRun("Check the channel's key.");
  if (status === 404) return cannotRun("Correct the model's id, or the channel's baseUrl.");
  const remedy = accountRemedy(said);
  return remedy ? cannotRun(remedy) : { kind: "failed", because, tail: "" };
}
