import assert from "node:assert/strict";
import { features } from "./features";
import { hardCases } from "./hard-cases";
import { failureReport, runSeeds } from "./seeds";
import type { SeedResult } from "./worker.main";

const SEEDS = 30;
const MAX_AIMED_SEEDS = 100;

describe("the simulation", function () {
  this.timeout(600_000);
  const missed = new Set(Object.keys(hardCases));
  const tickOff = ({ tally }: SeedResult) => {
    for (const kind of Object.keys(tally)) missed.delete(kind);
  };

  it(`keeps every promise through ${SEEDS} seeds of faults`, async () => {
    const { failed } = await runSeeds({ first: 1, count: SEEDS, onResult: tickOff });
    if (failed) assert.fail(failureReport(failed));
  });

  it("reaches each hard case and each feature, by aiming at those that chance has missed", async () => {
    const { failed } = await runSeeds({
      first: 1,
      count: MAX_AIMED_SEEDS,
      aimOf: (seed) => hardCases[[...missed][seed % missed.size]!],
      isEnough: () => missed.size === 0,
      onResult: tickOff,
    });
    if (failed) assert.fail(failureReport(failed));
    assert.deepEqual([...missed], []);
  });

  it("tells the same story each time that a seed is played", async () => {
    const stories: string[][] = [];
    const onResult = ({ story }: SeedResult) => void stories.push(story);
    const aimOf = () => ({ features, taskCount: 1, moves: [{}, {}, {}, {}] });
    await Promise.all([1, 2].map(() => runSeeds({ first: 1, count: 1, aimOf, onResult })));
    assert.deepEqual(stories[0], stories[1]);
  });
});
