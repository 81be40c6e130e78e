// How many tests passed, as the test runner itself said. Skipped tests are not counted.
import { allOf } from "../toolchains/table";

const TAP_PLAN = /^1\.\.\d+$/m;
const TAP_PASS = /^ok\b(?!.*# *(?:skip|todo))/gim;

/** Null if no known runner printed a count, which is not the same as no tests. */
export function passingTests(output: string): number | null {
  const text = output.replaceAll("\r\n", "\n");
  // A run over several packages prints a count for each.
  const matches = allOf("passedTests").flatMap((summary) => [...text.matchAll(summary)]);
  const counts = matches.map(([, count = "1"]) => Number(count));
  if (counts.length > 0) return counts.reduce((sum, count) => sum + count);
  return TAP_PLAN.test(text) ? (text.match(TAP_PASS)?.length ?? 0) : null;
}
