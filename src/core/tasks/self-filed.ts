// When Millwright may weigh one of its own proposals. Spending is capped with the other budgets.
import { isFinished, type Task } from "./task";
import { DAY_MS } from "../time";

export type SelfFiledLimits = { enabled: boolean; validationsPerDay: number; dailyUsd: number };

type Proposed = { generation: number; target: string; validations: number; notBeforeMs: number };

/** One that is deferred, or whose validator fails, is weighed again after this, but not for ever. */
export const DEFERRAL_MS = 7 * DAY_MS;
const MAX_VALIDATIONS = 3;

/** Why only the operator can queue it, if that is so. */
export function whyItWaits({ generation, target, validations }: Proposed): string | undefined {
  if (target === "line") return "It would change roles, workflows or gates.";
  if (generation > 1) return `It is of generation ${generation}: it came from the line's own idea.`;
  return validations >= MAX_VALIDATIONS ? `It has been weighed ${validations} times.` : undefined;
}

export function isDue(proposal: Proposed, nowMs: number): boolean {
  return whyItWaits(proposal) === undefined && nowMs >= proposal.notBeforeMs;
}

/** `today` holds the leashed tasks that are open or have moved today. A rejection counts like an approval. */
export function mayValidate(
  { enabled, validationsPerDay }: SelfFiledLimits,
  today: readonly Task[],
): boolean {
  const validations = today.filter(({ origin }) => origin.aboutIdea !== null).length;
  return (
    enabled && validations < validationsPerDay && today.every(({ state }) => isFinished(state))
  );
}
