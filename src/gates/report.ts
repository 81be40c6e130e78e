// Reads the builder's own report: its answers to the last review, and the choices that it made.
import { decisionFact } from "../core/decisions/facts";
import { listed, plural } from "../core/text";
import { findingList } from "../core/workflows/outputs";
import type { Gate } from "./gate";

export const report: Gate<"report"> = {
  name: "report",
  judge({ report: said, earlier: { findings } }) {
    // An agent that does not know `answers` answers with its patch, which the reviewer checks.
    const answered = said?.answers?.filter(({ answer }) => answer.trim() !== "");
    const numbers = findings.map((_, at) => at + 1);
    const missed = numbers.filter((at) => answered?.every(({ finding }) => finding !== at));
    if (missed.length > 0) {
      const because = `The builder left ${plural(missed.length, "finding")} of the last review unanswered.`;
      const next = `Put right or dispute each finding, and say which under "answers". Unanswered: ${listed(missed.map(String), 50)}.`;
      return { kind: "failed", because, next: `${next}\n\n${findingList(findings)}` };
    }
    const [first, ...rest] = (said?.decisions ?? []).map(decisionFact);
    if (first) return { kind: "needsDecision", facts: [first, ...rest] };
    if (said?.lacksDecisions)
      return { kind: "skipped", because: "The builder did not say whether it made any decisions." };
    return { kind: "passed", examined: ["the builder's report"] };
  },
};
