import assert from "node:assert/strict";
import fc from "fast-check";
import { costText, totalCost, wholeUsd } from "../../src/core/capacity/cost";
import { addedLines, normalisedPatch } from "../../src/core/changes/diff";
import { fenced } from "../../src/core/markdown";
import { nextMove, withVerdict } from "../../src/core/tasks/batch";
import { delay, sendBackFree, wake } from "../../src/core/tasks/moves";
import { freshParts, mayMove, taskStates } from "../../src/core/tasks/task";
import { clip, clipStart, printable, slug } from "../../src/core/text";

const seeded = { seed: 1, numRuns: 300 };
const running = {
  state: "running",
  wait: null,
  ...freshParts("build", { size: "medium", because: "" }),
};

describe("the rules", () => {
  it("never cuts a character in half, which would leave text that is not Unicode", () => {
    assert.equal(clip("ab😀cd", 4), "ab…");
    assert.equal(clip("ab😀cd", 5), "ab😀…");
    assert.equal(clipStart("ab😀cd", 4), "…cd");
    assert.equal(clipStart("ab😀cd", 5), "…😀cd");
    assert.equal(slug(`a${"𠮷".repeat(40)}`, 1), `a${"𠮷".repeat(29)}`);
  });

  it("finds the first bad change of any batch within the bound of a binary search", () => {
    const batches = fc
      .integer({ min: 1, max: 32 })
      .chain((size) => fc.tuple(fc.constant(size), fc.integer({ min: 1, max: size })));
    const property = fc.property(batches, ([size, culprit]) => {
      let batch = { entries: Array.from({ length: size }), good: 0, bad: null };
      let runs = 0;
      let move = nextMove(batch);
      for (; move.kind === "check"; move = nextMove(batch), runs++) {
        batch = withVerdict(batch, move.length, { failure: move.length >= culprit ? {} : null });
      }
      assert.deepEqual([move.kind, move.bad.length, batch.good], ["blame", culprit, culprit - 1]);
      assert.ok(runs <= 1 + Math.ceil(Math.log2(size)));
    });
    fc.assert(property, seeded);
  });

  it("reaches done only from the merge queue, and never leaves it", () => {
    assert.deepEqual(
      taskStates.filter((state) => mayMove(state, "done")),
      ["landing", "done"],
    );
    assert.deepEqual(
      taskStates.filter((state) => mayMove("done", state)),
      ["done"],
    );
  });

  it("hands a task to the operator after endless conflicts or an endless outage", () => {
    const turnsUntilOperator = (turn) => {
      let task = running;
      let turns = 0;
      for (; task.wait?.wake.by !== "operator" && turns < 1000; turns++) task = turn(wake(task));
      return turns;
    };
    assert.equal(
      turnsUntilOperator((task) => sendBackFree(task, { to: "build", rounds: 3 }, "Conflict.")),
      8,
    );
    assert.equal(
      turnsUntilOperator((task) => delay(task, "Down.")),
      51,
    );
  });

  it("promise 7, unknown cost is unknown, never zero", () => {
    const [known, unknown] = [0.1, null].map((costUsd) => ({ costUsd, billing: "metered" }));
    const sums = [[known, known, known], [known, unknown], [unknown], []].map(totalCost);
    assert.deepEqual(sums.map(wholeUsd), [0.3, null, null, 0]);
    assert.deepEqual(sums.map(costText), [
      "$0.30",
      "$0.10 + an unknown amount",
      "cost unknown",
      "$0.00",
    ]);
  });

  it("keeps any text inside its fence and off the terminal's controls", () => {
    const awkward = fc
      .array(fc.constantFrom("`", "```", "\n", "a", "\u001B[2J", "\r", "\u009B", "\u202E"))
      .map((parts) => parts.join(""));
    const property = fc.property(awkward, (text) => {
      const [fence, ...rest] = fenced(text).split("\n");
      assert.ok(!rest.slice(0, -1).join("\n").includes(fence));
      assert.match(printable(text), /^[`\na[2J]*$/);
    });
    fc.assert(property, seeded);
  });

  it("numbers added lines, and sees the same patch after a clean rebase", () => {
    const at = (line, blob) => ({
      patch: `diff --git a/x b/x\nindex ${blob}\n--- a/x\n+++ b/x\n@@ -${line},2 +${line},3 @@\n keep\n-old\n+++ new\n+more`,
    });
    assert.deepEqual(addedLines(at(7, "1..2")), [
      { line: 8, text: "++ new" },
      { line: 9, text: "more" },
    ]);
    assert.equal(normalisedPatch(at(7, "1..2")), normalisedPatch(at(70, "3..4")));
    assert.notEqual(
      normalisedPatch({ patch: "index 1..2\nBinary files differ" }),
      normalisedPatch({ patch: "index 1..3\nBinary files differ" }),
    );
  });
});
