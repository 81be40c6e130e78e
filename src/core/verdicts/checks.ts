import * as z from "zod";
import { bullets, sections } from "../markdown";
import type { Debt } from "./notes";

export const checkFailureSchema = z.object({
  /** The check's name, or null when the set-up command failed. */
  check: z.string().nullable(),
  command: z.string(),
  /** How it ended, such as "exited with code 1." */
  how: z.string(),
  /** The shell could not start it, or the sandbox blocked it. */
  couldNotRun: z.boolean(),
  tail: z.string(),
  /** Which setting would lift a sandbox denial. */
  hint: z.string().nullable(),
  /** From the whole output, of which `tail` may miss the most. */
  failedTests: z.array(z.string()).optional(),
});

export type CheckFailure = z.infer<typeof checkFailureSchema>;

/** Checks run in order and stop at the first failure. `flaky` is how they failed before they passed. */
export type CheckVerdict = { failure: CheckFailure | null; flaky?: CheckFailure; printed?: string };

/** The checks that are named as tests, or else all of them. */
export function testChecks(checks: Record<string, string>): Record<string, string> {
  const named = Object.entries(checks).filter(([name]) => /test|spec/i.test(name));
  return named.length > 0 ? Object.fromEntries(named) : checks;
}

export function subjectOf(failure: CheckFailure): string {
  return failure.check === null ? "The set-up command" : `The check "${failure.check}"`;
}

export function failureSummary(failure: CheckFailure): string {
  const hint = failure.hint === null ? "" : ` ${failure.hint}`;
  return `${subjectOf(failure)} ${failure.how}${hint}`;
}

export function failureOutput(failure: CheckFailure): string {
  return `$ ${failure.command}\n${failure.tail}`.trimEnd();
}

export function failureFeedback(failure: CheckFailure): string {
  const advice =
    "It ran on a clean checkout of trunk with your change. Fix the cause, or escalate.";
  const { failedTests = [] } = failure;
  const tests = failedTests.length > 0 && `These tests failed:\n${bullets(failedTests)}`;
  return sections(`${failureSummary(failure)} ${advice}`, tests, failureOutput(failure));
}

export function flakyDebt(failure: CheckFailure): Required<Debt> {
  return {
    text: `${subjectOf(failure)} is flaky.`,
    detail: `It failed and then passed on the same files.\n\n${failureOutput(failure)}`,
  };
}

export function flakyNotes(flaky: CheckFailure | undefined): {
  notVerified: string[];
  debts: Debt[];
} {
  if (!flaky) return { notVerified: [], debts: [] };
  const gap = `${subjectOf(flaky)} is flaky: it failed, and then passed twice in a row on the same files.`;
  return { notVerified: [gap], debts: [flakyDebt(flaky)] };
}
