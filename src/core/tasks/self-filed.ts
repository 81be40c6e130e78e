// When Millwright may validate its own proposals. Their spending is capped in admission.
import { isFinished, type Task } from "./task";
import { DAY_MS } from "../time";

export type SelfFiledLimits = { enabled: boolean; validationsPerDay: number; dailyUsd: number };

type Proposed = { generation: number; target: string; validations: number; notBeforeMs: number };

/** How long until a proposal that was deferred, or whose validator failed, is validated again. */
export const DEFERRAL_MS = 7 * DAY_MS;
const MAX_VALIDATIONS = 3;

/** Why only the operator can queue it, if that is so. */
export function whyItWaits({ generation, target, validations }: Proposed): string | undefined {
  if (target === "line") return "It would change roles, workflows or gates.";
  if (generation > 1)
    return `It is of generation ${generation}: it came from Millwright's own idea.`;
  return validations >= MAX_VALIDATIONS ? `It has been checked ${validations} times.` : undefined;
}

export function isDue(proposal: Proposed, nowMs: number): boolean {
  return whyItWaits(proposal) === undefined && nowMs >= proposal.notBeforeMs;
}

/** `today` is the self-filed tasks that are open or moved today. Rejections count too. */
export function mayValidate(
  { enabled, validationsPerDay }: SelfFiledLimits,
  today: readonly Task[],
): boolean {
  const validations = today.filter(({ origin }) => origin.aboutIdea !== null).length;
  return (
    enabled && validations < validationsPerDay && today.every(({ state }) => isFinished(state))
  );
}
