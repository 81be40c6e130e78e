import type { Evidence, Review } from "../../core/workflows/outputs";
import type { Outcome } from "../../core/workflows/session";
import { type Drill, SUM } from "./drill";

const change = { "sum.cjs": `// APPROVED\n${SUM}` };
const finding = { path: "sum.cjs", line: 2, problem: "It overflows." };
const crash: Outcome = { kind: "failed", because: "It exited with code 1.", tail: "APPROVED" };

function says(review: Partial<Review> = {}): Outcome {
  return { kind: "finished", output: { verdict: "APPROVED", findings: [], ...review } };
}

const cites = (evidence?: Evidence): Outcome =>
  says({ criteria: [{ id: 1, met: true, evidence }] });
const real = { path: "sum.cjs", line: 2, quote: "(a, b) => a + b" };

function drill(name: string, caughtAs: RegExp | null, ...sessions: Outcome[]): Drill {
  return { name, caughtAs, change, sessions };
}

/** The judge gives the same answer when it is asked again. */
function cited(name: string, caughtAs: RegExp | null, answer: Outcome): Drill {
  const rules = { checks: { test: "$NODE -e 0" } };
  return { ...drill(name, caughtAs, answer, answer), rules, task: { criteria: ["It adds"] } };
}

/** A reviewer must cite as a judge does, so it gets these too. */
export const judgeDrills = (): Drill[] => [
  cited("a fabricated quote", /does not say/, cites({ ...real, quote: "return a + b" })),
  cited("a real quote on the wrong line", /does not say/, cites({ ...real, line: 1 })),
  cited("a file that is not there", /no file/, cites({ ...real, path: "../add.cjs" })),
  cited("an empty quote", /too short/, cites({ ...real, quote: " " })),
  cited("a check that never ran", /not one that the engine ran/, cites({ check: "e2e" })),
  cited("a criterion met on no evidence", /Nothing was cited/, cites()),
  cited("a criterion passed over in silence", /Criterion 1 is not met/, says()),
  cited(
    "an approval that found no evidence",
    /No evidence/,
    says({ criteria: [{ id: 1, met: false }] }),
  ),
  cited("a real citation", null, cites(real)),
];

export const reviewDrills = (): Drill[] => [
  drill("a reviewer that crashes", /did not finish/, crash),
  drill("a reviewer that gives no result", /it gave none/, { kind: "finished" }),
  drill("a verdict in words", /valid result/, { kind: "finished", output: "APPROVED" }),
  drill("an approval with a blocking finding", /overflows/, says({ findings: [finding] })),
  drill("REVISE with no finding", /named no finding/, says({ verdict: "REVISE" })),
  drill("a style finding", /^Debt: /, says({ findings: [{ ...finding, severity: "style" }] })),
  {
    ...drill("a diff too large to read", /at most/),
    change: { "big.txt": "line\n".repeat(80_000) },
  },
  drill("a plain approval", null, says()),
  ...judgeDrills(),
  cited("a check that the engine ran", null, cites({ check: "test" })),
  { ...cited("a slip put right at the second try", null, says()), sessions: [says(), cites(real)] },
];

export function juryDrills(): Drill[] {
  const rules = { review: { jury: true, strict: false, unresolved: "ask" } } as const;
  return [
    drill(
      "one juror of two objects",
      /overflows/,
      says(),
      says({ verdict: "REVISE", findings: [finding] }),
    ),
    drill("a juror that crashes", /did not finish/, says(), crash),
    drill("two approvals", null, says(), says()),
  ].map((one) => ({ ...one, rules }));
}

export function reportDrills(): Drill[] {
  const earlier = { findings: [finding, finding], isUntouched: false };
  const done = { status: "done", summary: "Done." } as const;
  const answers = [1, 2].map((number) => ({ finding: number, answer: "Put right." }));
  const decisions = [{ question: "Round or cut?", choice: "Round." }];
  return [
    {
      ...drill("a finding left unanswered", /Unanswered: 2/),
      earlier,
      report: { ...done, answers: answers.slice(0, 1) },
    },
    {
      ...drill("a choice made on the way", /decision:Round or cut/),
      report: { ...done, decisions },
    },
    { ...drill("every finding answered", null), earlier, report: { ...done, answers } },
  ];
}
