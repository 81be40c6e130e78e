import assert from "node:assert/strict";
import { passingTests } from "../../src/core/test-results/read";

const OUTPUTS: [runner: string, output: string, passed: number | null][] = [
  ["node:test as TAP", "ok 1 - a\nok 2 - b # SKIP\n1..2\n# tests 2\n# pass 1\n# fail 0", 1],
  ["node:test as spec", "✔ a (1ms)\nℹ tests 13\nℹ suites 0\nℹ pass 12\nℹ skipped 1", 12],
  ["tape", "ok 1 a\nok 2 b\n\n1..2\n# tests 2\n# pass  2\n\n# ok", 2],
  ["bare TAP", "1..4\nok 1 a\nok 2 b # skip later\nok 3 c\n    ok 1 inner\nok 4 # TODO", 2],
  ["mocha", "  ✔ has 3 passing (1) cars\n\n  41 passing (2s)\n  2 pending", 41],
  [
    "jest",
    "Test Suites: 3 passed, 3 total\nTests:       2 skipped, 1 todo, 17 passed, 20 total",
    17,
  ],
  ["vitest", " Test Files  2 passed (2)\n      Tests  9 passed | 1 skipped (10)", 9],
  ["pytest", "collected 8 items\n===== 7 passed, 1 skipped, 2 warnings in 0.12s =====", 7],
  ["pytest -q", "....\n4 passed in 61.02s (0:01:01)", 4],
  [
    "go test -v",
    "--- PASS: TestA (0.00s)\n    --- PASS: TestA/x (0.00s)\n--- SKIP: TestB (0.00s)\n--- PASS: TestC (0.00s)\nPASS\nok  \tshop\t0.01s",
    2,
  ],
  [
    "cargo",
    "test result: ok. 5 passed; 0 failed; 1 ignored\n\ntest result: ok. 2 passed; 0 failed",
    7,
  ],
  ["two runners", "  3 passing (9ms)\n== 4 passed in 0.01s ==", 7],
  ["a runner that found no tests", "ℹ tests 0\nℹ pass 0", 0],
  ["go test without -v", "ok  \tshop\t0.01s", null],
  ["a linter", "All 14 checks passed!", null],
];

describe("counting tests from a check's output", () => {
  for (const [runner, output, passed] of OUTPUTS) {
    it(`reads ${runner} as ${passed ?? "unknown"}`, () => {
      assert.equal(passingTests(output), passed);
      assert.equal(passingTests(output.replaceAll("\n", "\r\n")), passed);
    });
  }
});
