// What the gates `proof` and `regression-test` share: one plan, and one run of the prover.
import * as z from "zod";
import { causes } from "../../core/test-results/result";
import { failureSummary } from "../../core/verdicts/checks";
import type { GateInput, GateResult, RunResult } from "../gate";
import { inspected } from "../inspector/inspector";
import type { Report } from "./orders";
import type { Plan } from "./plan";

/** A task with this needs no test. */
export const NO_TEST_PERMISSION = "regression-test:none";

export const needsNoTest = ({ assignment }: GateInput): boolean =>
  assignment.allow.some((entry) => /^regression-test:/i.test(entry));

const plans = new WeakMap<GateInput["after"], Promise<Plan>>();

export async function planOf(input: GateInput): Promise<Plan> {
  const { before, after, dist, assignment } = input;
  const rules = { tests: input.rules.tests, checks: input.rules.checks };
  const job = { before, after, dist, rules, fixesTrunk: assignment.fixesTrunk === true };
  const plan = plans.get(after) ?? inspected("proof", { ...job, diff: await input.diff() });
  plans.set(after, plan);
  return plan;
}

export const askForTrial = ({ key, orders }: Plan): GateResult => ({
  kind: "needsRuns",
  requests: [{ kind: "proof", key, orders }],
});

const runSchema = z.union([
  z.object({ outcome: z.enum(["passed"]) }),
  z.object({ outcome: z.enum(["timedOut"]) }),
  z.object({
    outcome: z.literal("failed"),
    cause: z.enum(causes),
    test: z.string().nullable(),
    isEvidence: z.boolean(),
  }),
]);

const reportSchema = z.union([
  z.object({ obstacle: z.string(), failsOnChange: z.boolean().optional() }),
  z.object({
    passed: z.number().nullable(),
    onOldCode: runSchema.nullable(),
    faults: z.array(z.enum(["asserted", "noticed", "survived", "uncounted"])),
  }),
]) satisfies z.ZodType<Report>;

/** Undefined until the prover has run. */
export function reportIn([result]: RunResult[]): Report | undefined {
  if (result?.kind !== "commands") return undefined;
  const { failure, printed } = result;
  const line = (failure?.tail ?? printed)?.split("\n").findLast((one) => one.startsWith("{"));
  try {
    return reportSchema.parse(JSON.parse(line ?? ""));
  } catch {
    return { obstacle: failure ? failureSummary(failure) : "Their run gave no report." };
  }
}
