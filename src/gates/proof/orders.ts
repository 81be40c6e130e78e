// What the prover is told, and what it reports. It runs in the sandbox, among the project's files.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Cause } from "../../core/test-results/result";
import { PROVER_FOLDER } from "../../core/verdicts/proof";

/** A command, and the folder that it runs in. "" is the top. */
export type Step = { folder: string; command: string };

/** The offsets count in the file's `plainText`. */
export type Replacement = { path: string; start: number; end: number; text: string };

export type Orders = {
  /** The tests that reach the change, all tests without linters, and the checks as they are written. */
  near: Step[] | undefined;
  all: Step[];
  written: Step[];
  /** The changed files but for tests, as trunk has them. Null is no file. Absent if no test changed. */
  oldCode: Record<string, string | null> | undefined;
  faults: Replacement[];
  /** Each pattern matches the name of a test that the change adds or edits. */
  ownTests: { pattern: string; asserts: boolean }[];
};

/** How long the project's tests took in the checks, and how long a command may take. */
export type Times = { testsMs: number; limitMs: number };

/** `isEvidence` says that one of the change's own tests showed it. */
export type Run =
  | { outcome: "passed" }
  | { outcome: "failed"; cause: Cause; test: string | null; isEvidence: boolean }
  | { outcome: "timedOut" };

/** A fault that was `noticed` failed only an older test, or made one crash. */
export type FaultOutcome = "asserted" | "noticed" | "survived" | "uncounted";

export type Trial = {
  /** How many tests passed on the change. Null if no known runner's results could be read. */
  passed: number | null;
  onOldCode: Run | null;
  /** By the index of the fault. */
  faults: FaultOutcome[];
};

/** With `obstacle`, nothing could be tried. */
export type Report = Trial | { obstacle: string; failsOnChange?: boolean };

export const PROVER_FILE = `${PROVER_FOLDER}/prover.cjs`;

/** They go into the tree, so that they reach a worker as the change does. */
export function proverFiles(dist: string, orders: Orders, times: Times): Record<string, string> {
  return {
    [PROVER_FILE]: readFileSync(join(dist, "bin", "prover.js"), "utf8"),
    [`${PROVER_FOLDER}/orders.json`]: JSON.stringify({ ...orders, ...times }),
  };
}
