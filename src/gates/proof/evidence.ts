// What a trial shows so far. The prover asks, to know when to stop, and the gate asks at the end.
import type { Trial } from "./orders";

/** Some faults change nothing, so most good tests miss a few. */
const MIN_SHARE_CAUGHT = 1 / 3;

export function countsOf({ faults }: Trial): { tried: number; caught: number } {
  const tried = faults.filter((one) => one !== "uncounted");
  return { tried: tried.length, caught: tried.filter((one) => one !== "survived").length };
}

export function evidenceIn(trial: Trial): "oldCode" | "faults" | undefined {
  const { onOldCode: old, faults } = trial;
  const { tried, caught } = countsOf(trial);
  // A test that notices no fault at all may only see that a name is there.
  if (old?.outcome === "failed" && old.isEvidence)
    return caught > 0 || tried === 0 ? "oldCode" : undefined;
  // The old code could not be judged, as when it lacks a function that the tests call.
  const isOpen = old !== null && old.outcome !== "passed";
  const isEnough = faults.includes("asserted") && caught >= tried * MIN_SHARE_CAUGHT;
  return isOpen && isEnough ? "faults" : undefined;
}
