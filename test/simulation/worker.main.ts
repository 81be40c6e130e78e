// Plays each seed that its parent sends, and sends back what happened.
import crypto from "node:crypto";
import fc from "fast-check";
import { startGitThroughShell } from "./host/git-shell";
import { Journal } from "./journal";
import { Breach, type Rule } from "./promises";
import { type Aim, scenarios } from "./scenario";
import { simulate } from "./simulate";

export type SeedRequest = { seed: number; shrink: boolean; aim?: Aim };

export type SeedResult = {
  seed: number;
  aim?: Aim;
  turns: number;
  tally: Record<string, number>;
  story: string[];
  /** With no rule, the engine or the simulation threw. */
  failure?: { rule?: Rule; message: string };
};

const SHRINK_MS = 120_000;

function failureOf(error: unknown) {
  if (error instanceof Breach) return { rule: error.rule, message: error.message };
  return { message: (error instanceof Error && error.stack) || String(error) };
}

/** A commit's message holds its task's id, and a replay must make the very same commits. */
function repeatIds() {
  let drawn = 0;
  const randomBytes = (size: number) =>
    crypto.createHash("shake256", { outputLength: size }).update(String(drawn++)).digest();
  Object.assign(crypto, { randomBytes });
}

async function play({ seed, shrink, aim }: SeedRequest) {
  let result: SeedResult | undefined;
  const property = fc.asyncProperty(scenarios(aim), async (drawn) => {
    repeatIds();
    const journal = new Journal();
    const failure = await simulate(drawn, journal).then(() => undefined, failureOf);
    const { turn: turns, tally, story } = journal;
    // While shrinking, the last scenario to fail is the smallest.
    if (failure || !result) result = { seed, aim, turns, tally, story, failure };
    return failure === undefined;
  });
  const limit = shrink ? { skipAllAfterTimeLimit: SHRINK_MS } : { endOnFailure: true };
  await fc.check(property, { seed, numRuns: 1, unbiased: true, ...limit });
  return result;
}

startGitThroughShell();
process.on("disconnect", () => process.exit());
process.on("message", (request: SeedRequest) => {
  void play(request).then((result) => process.send?.(result));
});
