import { failureFeedback, failureSummary } from "../core/checks";
import type { Gate } from "./gate";

export const checks: Gate = {
  name: "checks",
  judge({ checks: commands, results: [result] }) {
    const [first, ...rest] = Object.keys(commands);
    if (first === undefined) return { kind: "skipped", because: 'The config says "checks: none".' };
    if (result?.kind !== "checks") return { kind: "needsRuns", requests: [{ kind: "checks" }] };
    const { failure } = result;
    if (failure === null) return { kind: "passed", examined: [first, ...rest] };
    return { kind: "failed", because: failureSummary(failure), next: failureFeedback(failure) };
  },
};
