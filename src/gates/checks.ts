import { failureFeedback, failureSummary, flakyNotes } from "../core/verdicts/checks";
import type { Gate } from "./gate";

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
