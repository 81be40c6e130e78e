import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { checkout } from "../support/machine";
import { plantedBugs } from "./planted-bugs";
import { planting } from "./planting";
import { promiseOfRule } from "./promises";
import { failureReport, runSeeds } from "./seeds";

const MAX_SEEDS = 25;

describe("the simulation, with a bug planted", function () {
  this.timeout(600_000);

  it("has a bug for each promise of the architecture, under its name", () => {
    const page = readFileSync(join(checkout, "docs", "contributing", "architecture.md"), "utf8");
    const section = page.split("## ").find((text) => text.startsWith("The promises"))!;
    const promised = [...section.matchAll(/^\d+\. \*\*(.+?)\.?\*\*/gm)].map(([, name]) => name);
    const broken = new Set(plantedBugs.map(({ breaks }) => promiseOfRule[breaks[0]]));
    assert.deepEqual([...broken], promised);
  });

  for (const bug of plantedBugs) {
    it(`catches ${bug.name}`, async () => {
      // One worker, so that it is always the same seed that fails first.
      const search = { first: 1, count: MAX_SEEDS, workers: 1, aimOf: () => bug.needs };
      const { failed } = await runSeeds({ ...search, plugins: [planting(bug)] });
      assert.ok(failed, `${MAX_SEEDS} seeds passed.`);
      assert.ok(bug.breaks.includes(failed.failure?.rule), failureReport(failed));
      console.log(`    Seed ${failed.seed}. ${failed.failure.message.slice(0, 120)}`);
    });
  }
});
