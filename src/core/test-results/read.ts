// Reads a command's output for test results, whichever runners it called.
import { clip } from "../text";
import { bun, jest, mocha, nodeTest, vitest } from "./javascript";
import { cargoTest, goTest, javaBuild, pytest, unittest } from "./other-languages";
import type { TestResult } from "./result";

const READERS = [
  nodeTest,
  mocha,
  jest,
  vitest,
  bun,
  pytest,
  unittest,
  goTest,
  cargoTest,
  javaBuild,
];

const TAP_PLAN = /^1\.\.\d+$/m;
const TAP_PASS = /^ok\b(?!.*# *(?:skip|todo))/gim;
/** No result is on a longer line, and a pattern could take long over one. */
const LONG_LINE = /^(.{2000}).+$/gm;
const MAX_NAMED_FAILURES = 20;

const plain = (output: string): string =>
  output.replaceAll("\r\n", "\n").replaceAll(LONG_LINE, "$1");

export function testResults(output: string): TestResult[] {
  const text = plain(output);
  return READERS.flatMap((reader) => reader.tests(text));
}

/** Null if no known runner printed a count, which is not the same as no tests. */
export function passingTests(output: string): number | null {
  const text = plain(output);
  // A run over several packages prints a count for each.
  const matches = READERS.flatMap(({ passed }) => [...text.matchAll(passed)]);
  const counts = matches.map(([, count = "1"]) => Number(count));
  if (counts.length > 0) return counts.reduce((sum, count) => sum + count);
  return TAP_PLAN.test(text) ? (text.match(TAP_PASS)?.length ?? 0) : null;
}

/** The first few, and then how many more there are. */
export function failedTests(output: string): string[] {
  const failed = testResults(output).filter(({ outcome }) => outcome === "failed");
  const names = [...new Set(failed.map(({ name }) => clip(name, 200)))];
  const more = names.splice(MAX_NAMED_FAILURES).length;
  return more > 0 ? [...names, `and ${more} more`] : names;
}
