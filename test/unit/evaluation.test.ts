import assert from "node:assert/strict";
import { join } from "node:path";
import { newNames } from "../../src/code/new-names";
import { routeFor } from "../../src/core/capacity/own-routes";
import { treeOf } from "../../src/core/changes/tree";
import { adviceFrom } from "../../src/core/evaluation/advice";
import { spread, taskFrom } from "../../src/core/evaluation/commits";
import { builderFigures } from "../../src/core/evaluation/figures";
import { chanceOfSplit, rateLines, rateOf } from "../../src/core/rates";
import { checkout } from "../support/machine";
import { pastRun } from "../support/past-evaluation";

describe("a rate from a small sample", () => {
  it("has Wilson's interval, which is wide at none and at all", () => {
    const lines = [rateOf(0, 20), rateOf(10, 20), rateOf(20, 20), rateOf(0, 0)].map(rateLines);
    assert.deepEqual(
      lines.map((one) => one.join(" ")),
      ["0 of 20 (0–16%)", "10 of 20 (30–70%)", "20 of 20 (84–100%)", "–"],
    );
  });

  it("is told from chance by the exact sign test", () => {
    const chances = [
      chanceOfSplit(6, 0),
      chanceOfSplit(2, 8),
      chanceOfSplit(0, 0),
      chanceOfSplit(900, 900),
    ];
    assert.deepEqual(
      chances.map((one) => one.toFixed(4)),
      ["0.0313", "0.1094", "1.0000", "1.0000"],
    );
  });
});

describe("the advice from an evaluation", () => {
  const solves = (count: number, of = 20) => "1".repeat(count).padEnd(of, "0");

  it("puts first a model that surely solves more, and cites the evidence", () => {
    const { routes, moreCases } = adviceFrom(
      pastRun({ usual: [solves(10), 1], strong: [solves(17), 3] }),
    );
    assert.deepEqual(
      [routes.map(({ size, models }) => [size, models]), moreCases],
      [[["medium", ["strong", "usual"]]], null],
    );
    assert.match(routes[0].because, /2026-03-01.*strong solved 17 of 20 cases, and usual 10\./);
  });

  it("leaves the route to a model that does better already", () => {
    const { routes, sentences } = adviceFrom(
      pastRun({ usual: [solves(17), 3], weak: [solves(10), 1] }),
    );
    assert.deepEqual(routes, []);
    assert.match(sentences[0], /usual does better\.$/);
  });

  it("says how many more cases a small lead needs, and that many are enough", () => {
    const { routes, moreCases, sentences } = adviceFrom(
      pastRun({ usual: [solves(10), 1], strong: [solves(13), 1] }),
    );
    assert.deepEqual([routes, moreCases], [[], 17]);
    assert.match(sentences[0], /about 17 more cases/);
    assert.equal(
      adviceFrom(pastRun({ usual: [solves(18, 37), 1], strong: [solves(24, 37), 1] })).routes
        .length,
      1,
    );
  });

  it("asks more of the best among several", () => {
    const two = { usual: [solves(10), 1], strong: [solves(16), 1] };
    assert.equal(adviceFrom(pastRun(two)).routes.length, 1);
    assert.equal(adviceFrom(pastRun({ ...two, third: [solves(10), 1] })).routes.length, 0);
  });

  it("takes a cheaper model only once it is surely as good, and its cost is known", () => {
    const withCheap = (cases: number, usd: number | null, solved = cases - 5) =>
      adviceFrom(
        pastRun({ usual: [solves(solved, cases), 1], cheap: [solves(solved, cases), usd] }),
      );
    assert.equal(withCheap(20, 0.2).moreCases, 15);
    assert.match(withCheap(35, 0.2).routes[0].because, /cheap does as well, at 20% of the cost/);
    assert.deepEqual(
      [withCheap(35, null).routes, withCheap(35, 0.9).routes, withCheap(35, 0.2, 0).routes],
      [[], [], []],
    );
  });

  it("keeps an unknown cost unknown", () => {
    const run = pastRun({ usual: ["110", null] });
    const { solved, tried, costUsd, rates } = builderFigures(run, run.builders[0]);
    assert.deepEqual([solved, tried, costUsd, rates.wronglyLanded.count], [2, 3, null, 1]);
  });

  it("gives way to a later edit of the settings", () => {
    const [a, b] = [{ name: "a" }, { name: "b" }];
    const own = [{ size: "medium" as const, was: ["a"], models: ["b", "a"], because: "Why." }];
    const under = (models, medium) => routeFor({ models, routing: { medium } }, own, "medium");
    assert.deepEqual(under([a, b], [a]), { models: [b, a], because: "Why." });
    assert.deepEqual(
      [under([a, b], [a, b]), under([a], [a])],
      [{ models: [a, b] }, { models: [a] }],
    );
  });
});

describe("the task that a commit makes", () => {
  it("is its message without trailers, quoted code or a way to the real change, however it was saved", () => {
    const message = `fix: round the tax (#12)

It was off by a cent, as https://example.com/shop/pull/12 shows.
    return Math.round(cents / 10)

Signed-off-by: Operator <operator@example.invalid>`;
    for (const text of [message, `\uFEFF${message.replaceAll("\n", "\r\n")}\r\n`])
      assert.deepEqual(taskFrom([text], ["  return Math.round(cents / 10);"], ["`tax`"]), {
        title: "fix: round the tax",
        body: "It was off by a cent, as  shows.\n\n## Names to use\n\n- `tax`",
      });
  });

  it("is for a merge what the merged commits say, and nothing for a lone word", () => {
    const merge = "Merge pull request #3 from shop/tax\n\nRound the tax\n";
    assert.deepEqual(taskFrom([merge, "Round the tax\n", "Test it\n"], [], []), {
      title: "Round the tax",
      body: "Test it",
    });
    assert.equal(taskFrom(["wip\n"], [], []), undefined);
  });

  const cases = [
    [
      "a.js",
      "function old(a) {}",
      "function old(a, b) {}\nconst fresh = (x) => { const sum = x.mode; };\nfunction inner() {}",
      "old(1, 2); const sum = fresh({ mode: 1 })",
      ["`old(a, b)` in `a.js`", "`fresh(x)` in `a.js`", "`sum`", "`mode`"],
    ],
    [
      "a.py",
      "def old():\n    pass\n",
      "def old():\n    return 1\nclass Cart:\n    def add(self, item):\n        pass\n",
      "old(); Cart().add(1)",
      ["`Cart` in `a.py`", "`add(self, item)` in `a.py`"],
    ],
    [
      "tax.go",
      null,
      "package a\nfunc Tax(cents int) int { return rate }\nvar rate = 1",
      "cents := 1; tax := Tax(cents)",
      ["The file `tax.go`", "`Tax(cents int)` in `tax.go`", "`cents`"],
    ],
  ] as const;
  for (const [path, old, now, tests, expected] of cases)
    it(`names what the tests need of ${path}, and nothing else of it`, async () => {
      const [before, after] = [
        treeOf("a", old ? { [path]: old } : {}),
        treeOf("b", { [path]: now }),
      ];
      const names = await newNames({
        before,
        after,
        dist: join(checkout, "dist"),
        code: [path],
        tests,
      });
      assert.deepEqual(
        names.map(({ text }) => text),
        expected,
      );
    });

  it("comes from each size and folder before a second from any", () => {
    const commits = [
      [1, "a"],
      [2, "a"],
      [80, "a"],
      [3, "b"],
    ].map(([lines, folder]) => ({ lines, folder }));
    assert.deepEqual(
      spread(commits as never[]).map(({ lines }) => lines),
      [1, 80, 3, 2],
    );
  });
});
