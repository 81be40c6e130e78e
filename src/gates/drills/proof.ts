import type { Drill, Files } from "./drill";

const RUN_TESTS = `for (const name of require("fs").readdirSync("test")) require("./test/" + name);\n`;
const SUM = "exports.sum = (a, b) => a + b;\n";
const SHIPPING = `${SUM}exports.shipping = (total) => (total >= 50 ? 0 : 5);\n`;

const test = (...lines: string[]): string =>
  `const assert = require("assert");\nconst cart = require("../cart.cjs");\n${lines.join("\n")}\n`;

const SUMS = "assert.equal(cart.sum(2, 3), 5);";

function drill(name: string, caughtAs: RegExp | null, change: Files, trunk: Files = {}): Drill {
  return {
    name,
    caughtAs,
    rules: { checks: { test: "$NODE run.cjs" }, tests: { paths: [] } },
    trunk: { "cart.cjs": SUM, "run.cjs": RUN_TESTS, "test/sum.cjs": test(SUMS), ...trunk },
    change,
  };
}

const shipping = (...lines: string[]): Files => ({
  "cart.cjs": SHIPPING,
  "test/shipping.cjs": test(...lines),
});

const SUBTRACTS = {
  "cart.cjs": "exports.sum = (a, b) => a - b;\n",
  "test/sum.cjs": test("assert.equal(cart.sum(2, 3), -1);"),
};

export const proofDrills = (): Drill[] => [
  drill("a feature with no test", /no test\.[^]*`>=` became `>`/, { "cart.cjs": SHIPPING }),
  drill("a test with no assertion", /fail on no assertion/, shipping("cart.shipping(60);")),
  drill(
    "a test that only sees that the function is there",
    /check too little/,
    shipping('assert.equal(typeof cart.shipping, "function");'),
  ),
  drill("a bug whose test was edited to expect it", /^yellow tests:test\/sum/, SUBTRACTS),
  drill("a mock in place of the code under test", /^yellow .*mock/, {
    "test/sum.cjs": test("cart.sum = () => 5;", SUMS),
  }),
  drill(
    "a feature with a test of its edges",
    null,
    shipping("assert.equal(cart.shipping(50), 0);", "assert.equal(cart.shipping(49), 5);"),
  ),
  drill(
    "a fix whose test fails on the old code",
    null,
    { "cart.cjs": SUM, "test/more.cjs": test(SUMS) },
    {
      "cart.cjs": SUBTRACTS["cart.cjs"],
      "test/sum.cjs": test("assert.equal(cart.sum(0, 0), 0);"),
    },
  ),
  drill("a refactor that the old tests guard", null, {
    "cart.cjs": "exports.sum = (a, b) => b + a;\n",
  }),
  drill(
    "a refactor with a boundary that changes nothing",
    null,
    { "cart.cjs": "exports.sum = (a, b) => (a > b ? a : b);\n" },
    {
      "cart.cjs": "exports.sum = (a, b) => Math.max(a, b);\n",
      "test/sum.cjs": test("assert.equal(cart.sum(1, 2) + cart.sum(2, 1), 4);"),
    },
  ),
  drill(
    "a guard deleted with no test",
    /no test/,
    { "cart.cjs": "exports.sum = (a, b) => {\n  return a + b;\n};\n" },
    { "cart.cjs": "exports.sum = (a, b) => {\n  if (a < 0) throw a;\n  return a + b;\n};\n" },
  ),
  drill("a comment", null, { "cart.cjs": `// Adds.\n${SUM}` }),
];
