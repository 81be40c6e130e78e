import { Refusal } from "../core/refusal";

/**
 * `offline`, `limited` and `denied` stop everything on that forge. `refused` concerns one request,
 * and has its HTTP status.
 */
type Kind =
  | { kind: "offline" | "denied" }
  | { kind: "limited"; forMs: number | undefined }
  | { kind: "refused"; status: number; said: string; body: unknown };

/** It holds no request or header, so it is safe to log whole. */
export class Trouble extends Refusal {
  constructor(
    readonly what: Kind,
    because: string,
    next: string,
  ) {
    super(because, next);
  }
}

export function offline(host: string, cause: string): Trouble {
  const next = "Millwright keeps trying, and goes on when it is back.";
  return new Trouble({ kind: "offline" }, `${host} cannot be reached: ${cause}`, next);
}

export function denied(host: string): Trouble {
  const next = "Give Millwright a token that works, or sign in again, then retry.";
  return new Trouble({ kind: "denied" }, `${host} does not accept the token.`, next);
}

export function statusOf(error: unknown): number | undefined {
  return error instanceof Trouble && error.what.kind === "refused" ? error.what.status : undefined;
}

/** For a `catch`: these statuses are expected, and anything else is rethrown. */
export function unless<T>(statuses: number[], answer: T): (error: unknown) => T {
  return (error) => {
    if (statuses.includes(statusOf(error) ?? 0)) return answer;
    throw error;
  };
}
