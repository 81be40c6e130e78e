// Endings that have only an outcome.
import type { Ending, Outcome } from "../core/workflows/session";

/** The session called no model. */
export function unpaid(outcome: Outcome): Ending {
  return { outcome, model: null, costUsd: 0, heard: [] };
}

/** The session may have called a model, and did not say what that cost. */
export function unpriced(outcome: Outcome): Ending {
  return { outcome, model: null, costUsd: null, heard: [] };
}
