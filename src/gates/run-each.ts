import type { CheckFailure } from "../core/verdicts/checks";
import type { CommandsRequest, GateResult, RunRequest, RunResult } from "./gate";

/** Runs each command by itself on a clean checkout. `more` asks for the next, if one is left. */
export function runEach(
  commands: Record<string, string>,
  results: RunResult[],
  options: Pick<CommandsRequest, "mustLeaveNoDiff"> = {},
): { failures: CheckFailure[]; more: GateResult | undefined } {
  const failures = results.flatMap((result) => ("failure" in result && result.failure) || []);
  const next = Object.entries(commands)[results.length];
  if (!next) return { failures, more: undefined };
  const request: RunRequest = {
    kind: "commands",
    commands: Object.fromEntries([next]),
    ...options,
  };
  return { failures, more: { kind: "needsRuns", requests: [request] } };
}
