import assert from "node:assert/strict";
import { failureReport, runSeeds } from "./seeds";

const SEEDS = 45;

/** Seeds that never came to these would pass and prove little. */
const HARD_CASES = [
  "crash while moving trunk",
  "session never started",
  "landed together",
  "conflict resolved",
  "broke only together",
  "builder lost",
  "builder stopped",
  "builder markers",
  "builder commits",
  "check flaky",
  "check spoils",
  "check offline",
  "check without its service",
  "builder hides",
  "dropped side redone",
  "disk full while landing",
  "operator drops a commit",
  "operator collects garbage",
  "operator uses another home",
  "check lost",
  "operator amends",
  "operator edits",
  "operator leaves trunk",
  "operator vote",
  "clock jumps back",
];

describe("the simulation", function () {
  this.timeout(600_000);
  let summary: Awaited<ReturnType<typeof runSeeds>>;

  before(async () => {
    summary = await runSeeds({ first: 1, count: SEEDS });
  });

  it(`keeps every promise through ${SEEDS} seeds of faults`, () => {
    if (summary.failed) assert.fail(failureReport(summary.failed));
  });

  it("reaches the hard cases", () => {
    const missed = HARD_CASES.filter((kind) => !summary.tally[kind]);
    assert.deepEqual(missed, []);
  });

  it("tells the same story each time that a seed is played", async () => {
    const stories: string[][] = [];
    const onResult = ({ story }: { story: string[] }) => void stories.push(story);
    await Promise.all([1, 2].map(() => runSeeds({ first: 1, count: 1, onResult })));
    assert.deepEqual(stories[0], stories[1]);
  });
});
