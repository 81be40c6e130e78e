// How many tests passed, as the test runner itself said. Skipped tests are not counted.

/** Each match's first group is a count. A run over several packages prints one for each. */
const SUMMARIES = [
  /^(?:#|ℹ) pass +(\d+)$/gm, // node:test and tape
  /^ +(\d+) passing \(\d/gm, // mocha
  /^Tests: +(?:\d+ \w+, )*(\d+) passed, \d+ total$/gm, // jest
  /^ +Tests +(?:\d+ \w+ \| )*(\d+) passed[ \w|]*\(\d+\)$/gm, // vitest
  /^(?:=+ )?(?:\d+ \w+, )*(\d+) passed(?:, \d+ [a-z ]+)* in \d[\d.]*s/gm, // pytest
  /^test result: ok\. (\d+) passed;/gm, // cargo
];

/** Go prints no total. A subtest is indented, and counts as part of its parent. */
const GO_PASS = /^--- PASS: /gm;
const TAP_PLAN = /^1\.\.\d+$/m;
const TAP_PASS = /^ok\b(?!.*# *(?:skip|todo))/gim;

/** Null if no known runner spoke, which is not the same as no tests. */
export function passingTests(output: string): number | null {
  const text = output.replaceAll("\r\n", "\n");
  const counts = [
    ...SUMMARIES.flatMap((summary) => [...text.matchAll(summary)].map(([, n]) => Number(n))),
    ...(text.match(GO_PASS) ?? []).map(() => 1),
  ];
  if (counts.length > 0) return counts.reduce((sum, count) => sum + count);
  return TAP_PLAN.test(text) ? (text.match(TAP_PASS)?.length ?? 0) : null;
}
