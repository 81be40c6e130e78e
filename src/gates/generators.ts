import { failureOutput } from "../core/verdicts/checks";
import type { Gate } from "./gate";
import { runEach } from "./run-each";

export const generators: Gate<"generators"> = {
  name: "generators",
  judge({ rules, results }) {
    const [first, ...rest] = Object.keys(rules.generators);
    if (first === undefined) return { kind: "skipped", because: "The config lists no generators." };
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
