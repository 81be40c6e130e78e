import assert from "node:assert/strict";
import { plantedBugs, planting } from "./planted-bugs";
import { failureReport, runSeeds } from "./seeds";

const MAX_SEEDS = 200;

describe("the simulation, with a bug planted", function () {
  this.timeout(600_000);

  for (const bug of plantedBugs) {
    it(`catches ${bug.name}`, async () => {
      // One worker, so that it is always the same seed that fails first.
      const search = { first: bug.firstSeed, count: MAX_SEEDS, workers: 1 };
      const { failed } = await runSeeds({ ...search, plugins: [planting(bug)] });
      assert.ok(failed, `${MAX_SEEDS} seeds passed.`);
      assert.ok(bug.breaks.includes(failed.failure?.promise), failureReport(failed));
      console.log(`    Seed ${failed.seed}. ${failed.failure.message.slice(0, 100)}`);
    });
  }
});
