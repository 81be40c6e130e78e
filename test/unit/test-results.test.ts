import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { failedTests, passingTests, testResults } from "../../src/core/test-results/read";
import { causeOf } from "../../src/core/test-results/result";
import { junitResults } from "../../src/gates/proof/junit";
import { checkout } from "../support/machine";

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

/** Each file is what that runner printed for tests that are named after how they end. */
const PRINTED = {
  "node-tap.txt": "passes asserts crashes misses waits broken",
  "node-spec.txt": "passes asserts crashes misses waits broken",
  "tape.txt": "passes asserts",
  "mocha.txt": "passes asserts crashes misses waits",
  "jest.txt": "passes asserts crashes misses waits suite",
  "vitest.txt": "passes asserts crashes misses waits broken",
  "bun.txt": "passes asserts crashes misses waits",
  "pytest.txt": "passes asserts raises crashes misses broken",
  "unittest.txt": "asserts crashes misses",
  "go.txt": "passes asserts crashes waits broken",
  "cargo.txt": "passes asserts crashes waits",
  "junit.xml": "passes asserts raises crashes misses broken",
};
const ENDINGS = {
  passes: "passed",
  waits: "skipped",
  asserts: "assertion",
  raises: "assertion",
  crashes: "error",
  misses: "missing",
  broken: "load",
  suite: "load",
};

describe("reading each test's result", () => {
  for (const [file, names] of Object.entries(PRINTED)) {
    it(`tells an assertion from a crash and from a failure to load, in ${file}`, () => {
      const text = readFileSync(join(checkout, "test/fixtures/test-results", file), "utf8");
      const read = file.endsWith(".xml") ? junitResults : testResults;
      const word = new RegExp(Object.keys(ENDINGS).join("|"), "i");
      const found = read(text).map((one) =>
        [word.exec(one.name)?.[0].toLowerCase(), one.cause ?? one.outcome].join(),
      );
      const expected = names.split(" ").map((name) => [name, ENDINGS[name]].join());
      assert.deepEqual(found.toSorted(), expected.toSorted());
      assert.deepEqual(read(text.replaceAll("\n", "\r\n")), read(text));
    });
  }

  it("goes by the kind of error, and not by the words of the code under test", () => {
    assert.equal(causeOf("TypeError: Expected a number, got string"), "error");
    assert.equal(causeOf("AssertionError: 'x' == 'No such file'"), "assertion");
    assert.equal(causeOf("AssertionError: threw TypeError: a.b is not a function"), "missing");
  });

  it("names the first 20 that failed, and counts the rest", () => {
    const lines = Array.from({ length: 23 }, (_, at) => `test t${at} ... FAILED`);
    assert.deepEqual(failedTests(lines.join("\n")).slice(-2), ["t19", "and 3 more"]);
  });
});
