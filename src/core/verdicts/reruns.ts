// Combines several runs of the checks on one tree into a verdict, or asks for another run.
import { backOffMs } from "../time";
import type { CheckFailure } from "./checks";

/** Lists of these are oldest first. `purpose` is null once the operator has asked for another run. */
export type PastRun = {
  id: number;
  purpose: string | null;
  failure: CheckFailure | null;
  atMs: number;
};

const PASSES_AFTER_A_FAILURE = 2;

/** The limit per purpose. A check that cannot pass twice in a row within it gives no verdict. */
export const MAX_RUNS = 6;

/** A command that could not run says nothing of the tree. */
function didRun(runs: PastRun[]): PastRun[] {
  return runs.filter(({ failure }) => !failure?.couldNotRun);
}

/** One pass will do, unless the tree has failed before. */
export function hasPassed(runs: PastRun[]): boolean {
  if (runs.at(-1)?.failure !== null) return false;
  return didRun(runs)
    .slice(-PASSES_AFTER_A_FAILURE)
    .every(({ failure }) => failure === null);
}

/** The failures that were followed by a pass. */
export function flakyFailures(runs: PastRun[]): CheckFailure[] {
  const lastPass = runs.findLastIndex(({ failure }) => failure === null);
  return didRun(runs.slice(0, lastPass + 1)).flatMap(({ failure }) => failure ?? []);
}

function failuresInARow(runs: PastRun[]): number {
  return runs.length - 1 - runs.findLastIndex(({ failure }) => failure === null);
}

/** The last run's failure, if it was the second in a row, or if a second would end no differently. */
export function confirmedFailure(runs: PastRun[]): CheckFailure | undefined {
  const failure = runs.at(-1)?.failure;
  return failure && (failure.couldNotRun || failuresInARow(runs) > 1) ? failure : undefined;
}

/** A trunk that fails is checked again now and then, since the cause may lie outside it. */
export function nextTrunkRunAtMs(runs: PastRun[]): number {
  return (runs.at(-1)?.atMs ?? 0) + backOffMs(Math.max(failuresInARow(runs) - 2, 0));
}
