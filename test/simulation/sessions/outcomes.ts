// The ways in which a session ends.
import type { Outcome } from "../../../src/core/workflows/session";
import type { Mishap } from "../scenario";

const RATE_LIMIT_MS = 300_000;

export const finished = (output?: unknown): Outcome => ({ kind: "finished", output });

export function exited(code: number, tail = ""): Outcome {
  return { kind: "exited", code, tail, hint: null };
}

export function afterMishap(mishap: Mishap, nowMs: number): Outcome {
  const resumesAtMs = nowMs + RATE_LIMIT_MS;
  const outcomes: Record<Mishap, Outcome> = {
    lost: { kind: "lost", started: true },
    failed: { kind: "failed", because: "It went silent.", tail: "" },
    invalid: finished({ status: "splendid", verdict: "LGTM" }),
    silent: finished(),
    limited: { kind: "rateLimited", because: "The limit is reached.", resumesAtMs },
    outage: { kind: "outage", because: "The service is down." },
    unable: { kind: "cannotRun", because: "Nobody is signed in.", next: "Sign in." },
  };
  return outcomes[mishap];
}
