import assert from "node:assert/strict";
import fc from "fast-check";
import { reserve } from "../../src/core/capacity/budget";
import { totalCost } from "../../src/core/capacity/cost";
import { EMPTY_METER } from "../../src/core/capacity/meter";
import { bindingWindows, builderSlots } from "../../src/core/capacity/quota";
import { classify } from "../../src/core/capacity/sizing";
import { costOf, recordEvent } from "../../src/sessions/runners/claude/run-record";
import { UsageReader } from "../../src/sessions/runners/claude/usage";

describe("sizing", () => {
  const sizes = {
    "Fix a typo in the README": "small",
    "Rename total to sum": "small",
    "Bump zod": "small",
    "Export orders as CSV": "medium",
    "Show the author of each post": "medium",
    "Fix the typo and add retries": "medium",
    "Fix a typo on the login page": "large",
    "Add a migration for order notes": "large",
    "Fix the race condition in uploads": "large",
    "Redesign the plugin architecture": "large",
  };
  for (const [title, size] of Object.entries(sizes)) {
    it(`calls "${title}" ${size}`, () =>
      assert.equal(classify({ title, body: "", criteria: [] }, () => false).size, size));
  }
});

describe("capacity", () => {
  it("lowers concurrency step by step as a window fills", () => {
    const slots = [0.2, 0.5, 0.6, 0.7, 0.79].map((used) =>
      builderSlots(used, { operator: 0.1, review: 0.1 }, 3),
    );
    assert.deepEqual(slots, [3, 3, 2, 1, 1]);
  });

  it("lets a model's own window bind that model alone", () => {
    const readings = [{ window: "seven_day_opus", used: 1, resetsAtMs: 9, atMs: 0 }];
    assert.deepEqual(
      ["opus", "sonnet"].map((model) => bindingWindows(readings, 1, model).length),
      [1, 0],
    );
  });

  it("never sets aside more than a budget holds, in any order of starts and endings", () => {
    const steps = fc.array(fc.option(fc.integer({ min: 0, max: 100 })), { maxLength: 60 });
    const property = fc.property(steps, fc.integer({ min: 1, max: 9 }), (moves, sessionUsd) => {
      const open = [];
      let spentUsd = 0;
      const reservedUsd = () => open.reduce((sum, usd) => sum + usd, 0);
      for (const percentSpent of moves) {
        if (percentSpent !== null) spentUsd += ((open.shift() ?? 0) * percentSpent) / 100;
        for (let answer; ; open.push(answer)) {
          answer = reserve(
            [{ limitUsd: 20, spentUsd, reservedUsd: reservedUsd(), refillsAtMs: null }],
            { sessionUsd, strict: false, tooLittleUsd: 0 },
          );
          if (typeof answer !== "number") break;
        }
        assert.ok(spentUsd + reservedUsd() <= 20 + 1e-6);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it("totals 0.30 when one process reports 0.10 and then 0.25, and another 0.05", () => {
    const reporting = (...totals) =>
      costOf(
        totals.map((usd) => ({ type: "result", total_cost_usd: usd })).reduce(recordEvent, {}),
      );
    assert.equal(
      totalCost([reporting(0.1, 0.25), reporting(0.05)].map((costUsd) => ({ costUsd }))).usd,
      0.3,
    );
  });

  it("counts each reply's tokens once, however often its usage is repeated", () => {
    const reader = new UsageReader("opus");
    const reply = [
      {
        type: "message_start",
        message: { usage: { input_tokens: 10, cache_read_input_tokens: 500, output_tokens: 1 } },
      },
      { type: "message_delta", usage: { input_tokens: 10, output_tokens: 40 } },
    ];
    const counts = [...reply, ...reply].map((event) =>
      reader.read({ type: "stream_event", event }, EMPTY_METER, 0),
    );
    assert.deepEqual(counts.at(-1).tokens, {
      input: 20,
      output: 80,
      cacheRead: 1000,
      cacheWrite: 0,
    });
  });
});
