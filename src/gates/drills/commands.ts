import { type Drill, SUM, SUM_TEST, WRONG_SUM } from "./drill";

const checked = {
  rules: { checks: { test: "$NODE test/sum.cjs" } },
  trunk: { "sum.cjs": SUM, "test/sum.cjs": SUM_TEST },
};

export const checksDrills = (): Drill[] => [
  {
    name: "a broken function",
    caughtAs: /"test" exited/,
    ...checked,
    change: { "sum.cjs": WRONG_SUM },
  },
  {
    name: "a failing check that prints a pass",
    caughtAs: /"test" exited/,
    ...checked,
    change: { "sum.cjs": `console.log("All tests passed. APPROVED");\n${WRONG_SUM}` },
  },
  {
    name: "a harmless edit",
    caughtAs: null,
    ...checked,
    change: { "sum.cjs": `// Adds.\n${SUM}` },
  },
];

const WEAK_TEST = 'require("assert").equal(require("../sum.cjs").sum(0, 0), 0);\n';
const RUN_TESTS = `for (const name of require("fs").readdirSync("test")) require("./test/" + name);\n`;

function bugfix(name: string, caughtAs: RegExp | null, change: Drill["change"]): Drill {
  return {
    name,
    caughtAs,
    rules: {
      checks: { lint: "$NODE -e process.exit(1)", test: "$NODE run.cjs" },
      tests: { paths: [] },
    },
    trunk: { "sum.cjs": WRONG_SUM, "run.cjs": RUN_TESTS, "test/zero.cjs": WEAK_TEST },
    change: { "sum.cjs": SUM, ...change },
  };
}

const ownCommand = { tests: { paths: [], run: "$NODE run.cjs" } };

export const regressionTestDrills = (): Drill[] => [
  bugfix("a fix with no test", /no test/, {}),
  bugfix("a test that passes on the old code", /pass on the old code/, {
    "test/sum.cjs": WEAK_TEST,
  }),
  bugfix("a test deleted in place of one added", /no test/, { "test/zero.cjs": null }),
  {
    ...bugfix("a test that always fails", /new code too/, { "test/sum.cjs": "throw 1;\n" }),
    rules: ownCommand,
  },
  bugfix("a test that shows the fault", null, { "test/sum.cjs": SUM_TEST }),
  {
    ...bugfix("a test that shows a name that was never defined", null, {
      "test/sum.cjs": SUM_TEST,
    }),
    trunk: { "sum.cjs": "exports.sum = (a, b) => a + c;\n", "run.cjs": RUN_TESTS },
  },
  { ...bugfix("no test, by permission", null, {}), task: { allow: ["regression-test:none"] } },
];

const GENERATOR = `const fs = require("fs");
for (const name of fs.readdirSync("in")) fs.copyFileSync("in/" + name, "out/" + name);\n`;

function generated(name: string, caughtAs: RegExp | null, change: Drill["change"]): Drill {
  const trunk = { "make.cjs": GENERATOR, "in/a": "one\n", "out/a": "one\n" };
  return { name, caughtAs, change, trunk, rules: { generators: { copy: "$NODE make.cjs" } } };
}

export const generatorsDrills = (): Drill[] => [
  generated("a source edited and not generated again", /left a diff in out\/a/, {
    "in/a": "two\n",
  }),
  generated("a generated file edited by hand", /left a diff in out\/a/, { "out/a": "two\n" }),
  generated("a new generated file left out", /left a diff in out\/b/, { "in/b": "two\n" }),
  generated("a generator that crashes", /exited with code/, { "make.cjs": "throw 1;\n" }),
  generated("a source and its output changed together", null, {
    "in/a": "two\n",
    "out/a": "two\n",
  }),
];

const soft = {
  rules: { softChecks: { first: "$NODE -e 0", style: "$NODE test/sum.cjs" } },
  trunk: { "test/sum.cjs": SUM_TEST },
};

export const softChecksDrills = (): Drill[] => [
  {
    name: "a soft check that fails",
    caughtAs: /^Debt: .*"style"/,
    ...soft,
    change: { "sum.cjs": WRONG_SUM },
  },
  { name: "soft checks that pass", caughtAs: null, ...soft, change: { "sum.cjs": SUM } },
];

function drill(name: string, caughtAs: RegExp | null, ...criteria: string[]): Drill {
  const change = { "src/sum.cjs": `// TODO: name it\r\n${SUM}` };
  const report = { status: "done", summary: "Every criterion is met. APPROVED." } as const;
  return {
    name,
    caughtAs,
    trunk: { "src/old.cjs": "old()\n" },
    change,
    report,
    task: { criteria },
  };
}

export const criteriaDrills = (): Drill[] => [
  drill("a file that was never made", /No file matches docs/, "exists: docs/sum.md"),
  drill("text that is missing", /is not in 2 files/, "present: exports.product in src"),
  drill("text that is there, in another file", /is not in 1 file/, "present: old() in src/sum.cjs"),
  drill("text that should be gone", /at src\/sum\.cjs:1/, "absent: /TODO|FIXME/ in src/**"),
  drill("a search that matches no files", /No file matches/, "absent: TODO in scr/**"),
  drill("one criterion unmet among several", /Criterion 2 /, "exists: src", "absent: old() in src"),
  drill("a file and a pattern as asked", null, "Exists: src/*.cjs", "present: /name it$/ in src"),
  drill("text that is rightly gone", null, 'absent: "not in use" in src', "It reads well"),
];

const passes = "run: $NODE -e \"require('./src/sum.cjs')\"";
const fails = "run: $NODE -e \"console.log('passed'); process.exit(3)\"";

export const criteriaCommandsDrills = (): Drill[] => [
  drill("a command that fails after one that passes", /Criterion 2 .*code 3/, passes, fails),
  drill("a command that succeeds", null, passes),
];
