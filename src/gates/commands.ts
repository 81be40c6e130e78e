// The gates that run the config's own commands: checks, generators and soft checks.
import {
  type CheckFailure,
  failureFeedback,
  failureOutput,
  failureSummary,
  flakyNotes,
} from "../core/verdicts/checks";
import { IDLE } from "../core/verdicts/skips";
import type { CommandsRequest, Gate, GateResult, RunRequest, RunResult } from "./gate";

export const checks: Gate<"checks"> = {
  name: "checks",
  judge({ rules, results: [result] }) {
    const [first, ...rest] = Object.keys(rules.checks);
    if (first === undefined) return { kind: "skipped", because: 'The config says "checks: none".' };
    if (result?.kind !== "commands") return { kind: "needsRuns", requests: [{ kind: "checks" }] };
    const { failure, flaky, wasUnconfined } = result;
    const notes = flakyNotes(flaky);
    if (wasUnconfined) notes.notVerified.push("The sandbox was off, for agents and checks alike.");
    if (failure === null) return { kind: "passed", examined: [first, ...rest], ...notes };
    return { kind: "failed", because: failureSummary(failure), next: failureFeedback(failure) };
  },
};

/** Runs each command by itself on a clean checkout. `more` asks for the next, if one is left. */
function runEach(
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

export const generators: Gate<"generators"> = {
  name: "generators",
  idleBecause: ({ rules }) => Object.keys(rules.generators).length === 0 && IDLE.noGenerators,
  judge({ rules, results }) {
    const [first, ...rest] = Object.keys(rules.generators);
    if (first === undefined) return { kind: "skipped", because: IDLE.noGenerators };
    const { failures, more } = runEach(rules.generators, results, { mustLeaveNoDiff: true });
    const [failure] = failures;
    if (!failure) return more ?? { kind: "passed", examined: [first, ...rest] };
    const subject =
      failure.check === null ? "The set-up command" : `The generator "${failure.check}"`;
    const because = `${subject} ${failure.how}`;
    const advice = "Edit what it is generated from, run it, and keep what it writes.";
    return { kind: "failed", because, next: `${because} ${advice}\n\n${failureOutput(failure)}` };
  },
};

export const softChecks: Gate<"soft-checks"> = {
  name: "soft-checks",
  idleBecause: ({ rules }) => Object.keys(rules.softChecks).length === 0 && IDLE.noSoftChecks,
  judge({ rules, results }) {
    const [first, ...rest] = Object.keys(rules.softChecks);
    if (first === undefined) return { kind: "skipped", because: IDLE.noSoftChecks };
    const { failures, more } = runEach(rules.softChecks, results);
    const debts = failures.map((failure) => ({
      text: `The soft check "${failure.check ?? "set-up"}" fails.`,
      detail: `${failureSummary(failure)}\n\n${failureOutput(failure)}`,
    }));
    return more ?? { kind: "passed", examined: [first, ...rest], debts };
  },
};
