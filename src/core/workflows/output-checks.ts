// What every agent's session must pass before anything reads its result.
import * as z from "zod";
import { dollars } from "../capacity/cost";
import { clip, oneLine } from "../text";
import { roleTitle } from "../titles";
import { type OutputName, type Outputs, outputSchemas } from "./outputs";
import type { Outcome } from "./session";

/** Matches only at the start, since a summary may mention an error that was fixed. */
const NO_WORK = [
  /^(I['’]m |I am )?(sorry|I apologi[sz]e)\b/i,
  /^(unfortunately,? )?I( can(no|['’])t| won['’]t| will not|(['’]m| am) (unable|not able) to| must decline to) (help|assist|comply|do th|complete th|fulfil|proceed|continue|review)/i,
  /^as an AI\b/i,
  /^(API Error|Error|Fatal|Execution error)(:|$)/i,
  /^(Traceback \(most recent call last\)|Credit balance is too low|Invalid API key|Prompt is too long)/,
];

type Ended = {
  role: string | null;
  outcome: Outcome;
  costUsd: number | null;
  reservedUsd: number | null;
};

/** The text that describes the work. An escalation may say "I cannot", and a finding anything. */
function statement(output: Outputs[OutputName]): string | undefined {
  if ("status" in output && output.status === "escalate") return undefined;
  if ("summary" in output) return output.summary;
  return "question" in output ? output.question : undefined;
}

export function isOverCost({ costUsd, reservedUsd }: Omit<Ended, "outcome">): boolean {
  // Allows for floating-point error in sums of prices.
  return costUsd !== null && reservedUsd !== null && costUsd > reservedUsd + 1e-6;
}

/** With `hasEdits` the work is in the worktree, so the words may be empty. `schema` may narrow the name's. */
export function checkedOutput<Name extends OutputName>(
  session: Ended,
  name: Name,
  hasEdits = false,
  schema: z.ZodType = outputSchemas[name],
): { output: Outputs[Name] } | { fault: string } {
  const { outcome, costUsd, reservedUsd } = session;
  const role = roleTitle(session.role);
  if (outcome.kind !== "finished")
    return {
      fault: `The ${role} did not finish. ${"because" in outcome ? outcome.because : ""}`.trim(),
    };
  if (isOverCost(session)) {
    const sums = `${dollars(costUsd ?? 0)}, over the ${dollars(reservedUsd ?? 0)} that it was allowed`;
    return { fault: `The ${role} cost ${sums}.` };
  }
  const parsed = schema.safeParse(outcome.output);
  if (!parsed.success) {
    const why =
      outcome.output === undefined ? "it gave none" : oneLine(z.prettifyError(parsed.error));
    return { fault: `The ${role} ended without a valid result: ${clip(why, 400)}.` };
  }
  const output = parsed.data as Outputs[Name];
  const words = statement(output)?.trim();
  if (words === "" && !hasEdits) return { fault: `The ${role} gave an empty result.` };
  if (words && NO_WORK.some((pattern) => pattern.test(words)))
    return {
      fault: `The ${role} gave a refusal or an error in place of work: ${clip(oneLine(words), 200)}`,
    };
  return { output };
}
