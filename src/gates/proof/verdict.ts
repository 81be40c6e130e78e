// What a plan and the prover's report come to.
import { clipStart, oneLine } from "../../core/text";
import type { Proof } from "../../core/verdicts/proof";
import { countsOf, evidenceIn } from "./evidence";
import type { Report, Trial } from "./orders";
import type { Plan } from "./plan";

/** `isWorthARound` if a better test from the builder could prove it. */
export type Finding = Proof & { isWorthARound: boolean };

type Reason = Pick<Finding, "verdict" | "because" | "isWorthARound">;

const NO_FAULTS = { tried: 0, caught: 0, survivors: [] };

const unproven = (because: string, isWorthARound: boolean): Reason => ({
  verdict: "unproven",
  because,
  isWorthARound,
});

export function notApplicable(because: string): Finding {
  return { verdict: "not-applicable", because, mutants: NO_FAULTS, isWorthARound: false };
}

const UNTESTED: Partial<Record<Plan["effect"], string>> = {
  wording: "It changes only wording, and no test with it.",
  unread: "It comes with no test, and its language is not one in which faults can be made.",
};

const NEEDLESS: Partial<Record<Plan["effect"], string>> = {
  none: "Of the code, it changes only comments, types, imports, names or layout.",
  removal: "It only removes whole functions.",
};

/** The verdict, if the plan alone decides it. A new test may show what reading the code did not. */
export function withoutRunning(plan: Plan): Finding | undefined {
  const { effect, orders, faults, addsTests, dropsACondition } = plan;
  const needless = NEEDLESS[effect];
  if (needless !== undefined) return addsTests ? undefined : notApplicable(needless);
  if (orders.oldCode !== undefined || faults.length > 0) return undefined;
  const because =
    UNTESTED[effect] ?? "It comes with no test, and has no new line on which a fault can be made.";
  return { ...unproven(because, dropsACondition), mutants: NO_FAULTS };
}

function whyNot({ onOldCode: old }: Trial): string {
  if (old === null) return "It comes with no test.";
  if (old.outcome === "passed") return "Its tests pass on the old code too.";
  if (old.outcome === "failed" && old.isEvidence)
    return "Its tests fail on the old code, but check too little.";
  return "On the old code its tests fail on no assertion, and their assertions notice too few faults in the new.";
}

function reasonFor(plan: Plan, trial: Trial, isBugFix: boolean): Reason {
  const { onOldCode: old, faults } = trial;
  const { tried, caught } = countsOf(trial);
  const evidence = evidenceIn(trial);
  if (evidence) {
    const name =
      old?.outcome === "failed" && old.test !== null ? `The test "${old.test}"` : "A test";
    const because =
      evidence === "oldCode"
        ? `${name} fails on the old code.`
        : "Its tests cannot run on the old code, and their assertions notice faults in the new.";
    return { verdict: "proven", because, isWorthARound: false };
  }
  const needless = NEEDLESS[plan.effect];
  if (needless !== undefined) return notApplicable(needless);
  const isGuarded =
    caught > 0 && plan.faults.every((one, at) => faults[at] !== "survived" || one.mayBeHarmless);
  const isIdleTest = plan.addsTests && !faults.includes("asserted");
  const behavesAlike = old === null || old.outcome === "passed";
  if (behavesAlike && isGuarded && !isIdleTest && !isBugFix)
    return notApplicable(
      "It reads as a refactor: the tests pass before and after it, and guard its lines.",
    );
  const canBeRead = trial.passed !== null || tried > 0;
  if (!canBeRead && !behavesAlike)
    return unproven(
      "Its tests fail on the old code, but the output does not show that an assertion did.",
      false,
    );
  const hasIdleTests = old?.outcome === "passed" && plan.addsTests;
  return unproven(whyNot(trial), tried > 0 || hasIdleTests || plan.dropsACondition);
}

export function findingFrom(plan: Plan, report: Report, isBugFix: boolean): Finding {
  if ("obstacle" in report) {
    const because = `Its tests could not be run again for the proof. ${clipStart(oneLine(report.obstacle), 300)}`;
    return { ...unproven(because, false), mutants: NO_FAULTS };
  }
  const survivors = plan.faults
    .filter((_, at) => report.faults[at] === "survived")
    .map(({ path, line, change }) => ({ path, line, change }))
    .toSorted((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
  return { ...reasonFor(plan, report, isBugFix), mutants: { ...countsOf(report), survivors } };
}
