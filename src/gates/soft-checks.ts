import { failureOutput, failureSummary } from "../core/verdicts/checks";
import type { Gate } from "./gate";
import { runEach } from "./run-each";

export const softChecks: Gate<"soft-checks"> = {
  name: "soft-checks",
  judge({ rules, results }) {
    const [first, ...rest] = Object.keys(rules.softChecks);
    if (first === undefined)
      return { kind: "skipped", because: "The config marks no check as soft." };
    const { failures, more } = runEach(rules.softChecks, results);
    const debts = failures.map((failure) => ({
      text: `The soft check "${failure.check ?? "set-up"}" fails.`,
      detail: `${failureSummary(failure)}\n\n${failureOutput(failure)}`,
    }));
    return more ?? { kind: "passed", examined: [first, ...rest], debts };
  },
};
