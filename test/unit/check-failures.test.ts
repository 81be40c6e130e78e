import assert from "node:assert/strict";
import type { FileDiff } from "../../src/core/changes/diff";
import { testFileMatcher } from "../../src/core/changes/test-files";
import { looksLikeFailedDownload, looksLikeOutage } from "../../src/core/verdicts/outages";
import { ownFailingTest } from "../../src/core/verdicts/own-tests";

const edit = (path: string, atLine: number, ...lines: string[]): FileDiff => ({
  path,
  status: atLine === 1 ? "added" : "modified",
  patch: `@@ -0,0 +${atLine},${lines.length} @@\n${lines.map((line) => `+${line}`).join("\n")}`,
});

describe("whose test has failed", () => {
  const owner = (output: string, file: FileDiff) =>
    ownFailingTest(output, [file], testFileMatcher([]));
  const runners: Record<string, [file: FileDiff, ownFails: string, olderFails: string]> = {
    "node --test": [
      edit("test/tax.test.js", 1, 'test("adds the tax", () => {});'),
      "not ok 2 - adds the tax",
      "> node --test test/sum.test.js test/tax.test.js\nnot ok 1 - sums\n  location: '/w/test/sum.test.js:2:1'\n# Subtest: adds the tax\nok 2 - adds the tax",
    ],
    mocha: [
      edit("test/cart.js", 40, 'it("adds the tax", () => {', "  assert.ok(tax());", "});"),
      "Error: late\n    at Context.<anonymous> (test/cart.js:41:10)",
      "  ✔ adds the tax\n  1) sums\n    at Context.<anonymous> (test/cart.js:12:10)",
    ],
    jest: [
      edit("src/tax.test.ts", 1, "check();"),
      "FAIL src/tax.test.ts",
      "PASS src/tax.test.ts\nFAIL lib/tax.test.ts\nFAIL src/syntax.test.ts",
    ],
    pytest: [
      edit("tests/test_tax.py", 1, "def test_tax():"),
      "FAILED tests/test_tax.py::test_tax - assert 0",
      "tests/test_tax.py ..s     [ 50%]\ntests/test_tax.py::test_tax PASSED   [100%]\nFAILED tests/test_sum.py::test_tax_free",
    ],
    go: [
      edit("cart/cart_test.go", 30, "func TestTax(t *testing.T) {"),
      "--- FAIL: TestTax (0.00s)",
      "    cart_test.go:3: late\n--- FAIL: TestSum (0.00s)\n=== RUN   TestTax\n--- PASS: TestTax (0.00s)",
    ],
    cargo: [
      edit("src/lib.rs", 30, "#[test]", "fn adds_tax() {}"),
      "test tests::adds_tax ... FAILED",
      "test tests::adds_tax ... ok\ntest tests::sums ... FAILED\npanicked at src/lib.rs:15:18",
    ],
    maven: [
      edit("src/test/java/shop/TaxTest.java", 1, "@Test", "void addsTax() {}"),
      "\tat shop.TaxTest.lambda$0(TaxTest.java:9)",
      "[INFO] Running shop.TaxTest\n\tat shop.SumTest.sums(SumTest.java:9)",
    ],
  };
  for (const [runner, [file, ownFails, olderFails]] of Object.entries(runners)) {
    it(`is told from what ${runner} prints`, () => {
      assert.deepEqual([owner(ownFails, file), owner(olderFails, file)], [file.path, undefined]);
    });
  }

  it("is not the change's when older tests fail beside it", () => {
    const output = "FAIL test/tax.test.js\nFAIL test/sum.test.js";
    assert.equal(owner(output, edit("test/tax.test.js", 1, "check();")), undefined);
  });

  it("does not take the code under test for a test", () => {
    assert.equal(owner("at tax (src/tax.js:1:1)", edit("src/tax.js", 1, "tax();")), undefined);
  });
});

describe("an outage", () => {
  it("is told from what package managers and git print", () => {
    for (const output of [
      "npm error code ECONNRESET\nnpm error network aborted",
      "npm error code E503",
      "Failed to establish a new connection: [Errno 111] Connection refused\nERROR: No matching distribution",
      "warning: spurious network error (3 tries remaining)",
      "fatal: unable to access 'https://example.com/': Could not resolve host: example.com",
      "curl: (56) CONNECT tunnel failed, response 502",
    ])
      assert.ok(looksLikeOutage(output), output);
  });

  it("is not a package that does not exist, or a retry that succeeded long before the end", () => {
    assert.ok(!looksLikeOutage("npm error code E404\nnpm error 404 Not Found - GET /left-pda"));
    assert.ok(!looksLikeOutage(`ECONNRESET, retrying${"\nbuilding".repeat(40)}\nsyntax error`));
  });

  it("counts in a check only when a package manager reports it", () => {
    const go = 'go: x@v1: Get "https://proxy.golang.org/x": dial tcp: connection refused';
    const cargo = "error: failed to download `x`\n\nCaused by:\n  Couldn't resolve host name";
    const test = "Error: connect ECONNREFUSED 127.0.0.1:3000\nnpm error Lifecycle script failed";
    assert.deepEqual([go, cargo, test].map(looksLikeFailedDownload), [true, true, false]);
    assert.ok(!looksLikeFailedDownload("Error: Failed to fetch user: status 500"));
  });
});
