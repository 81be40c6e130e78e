// Runs seeds for a person at a terminal.
import * as z from "zod";
import { casesOfFeature } from "./hard-cases";
import type { Aim } from "./scenario";
import { failureReport, runSeeds } from "./seeds";

const PROGRESS_EVERY = 100;

export const seedFlags = {
  seeds: { type: "string" },
  first: { type: "string" },
  workers: { type: "string" },
} as const;

export function wholeNumber(flag: string, text: string | undefined) {
  const parsed = z.coerce.number().int().min(0).optional().safeParse(text);
  if (!parsed.success) throw new Error(`--${flag} takes a whole number, not "${text}".`);
  return parsed.data;
}

export function printTally(tally: Record<string, number>) {
  for (const kind of Object.keys(tally).toSorted()) {
    console.log(`${String(tally[kind]).padStart(8)} ${kind}`);
  }
}

/** How many seeds chose each feature, and how often they played it to its end. */
function printFeatures(tally: Record<string, number>) {
  for (const [feature, cases] of Object.entries(casesOfFeature)) {
    const reached = Object.keys(cases).map((kind) => `${tally[kind] ?? 0} ${kind}`);
    const seeds = String(tally[`seed with ${feature}`] ?? 0).padStart(8);
    console.log(`${seeds} seeds with ${feature}: ${reached.join(", ")}`);
  }
}

/** Returns whether every seed passed. */
export async function reportSeeds(
  flags: Partial<Record<keyof typeof seedFlags, string>>,
  usualCount: number,
) {
  const startedMs = performance.now();
  const seconds = () => (performance.now() - startedMs) / 1000;
  let played = 0;
  const { seeds, turns, tally, failed } = await runSeeds({
    first: wholeNumber("first", flags.first) ?? 1,
    count: wholeNumber("seeds", flags.seeds) ?? usualCount,
    workers: wholeNumber("workers", flags.workers) || undefined,
    onResult() {
      if (++played % PROGRESS_EVERY === 0) console.log(`${played} seeds, ${seconds().toFixed()} s`);
    },
  });
  if (failed) {
    console.error(failureReport(failed));
    return false;
  }
  printTally(tally);
  console.log();
  printFeatures(tally);
  const rate = `${(seeds / seconds()).toFixed(2)} seeds a second`;
  console.log(`${seeds} seeds and ${turns} turns passed in ${seconds().toFixed()} s: ${rate}.`);
  return true;
}

/** Prints the seed's whole story. Returns whether it passed. */
export async function replaySeed(seed: number, shrink: boolean, aim?: Aim) {
  const { failed } = await runSeeds({
    first: seed,
    count: 1,
    shrink,
    aimOf: () => aim,
    onResult: ({ story }) => console.log(story.join("\n")),
  });
  console.log(failed?.failure?.message ?? `Seed ${seed} passed.`);
  return !failed;
}
