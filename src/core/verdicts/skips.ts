// Tells a gate that had nothing to do from one whose skip leaves something unverified.
import type { GateRecord } from "./evidence";

/**
 * The project has not set the gate up, or the task has no criterion of its kind. Stored verdicts are
 * recognised by these very words, and any other reason is reported.
 */
export const IDLE = {
  noFileCriterion: "No criterion names a file or a pattern.",
  noCommandCriterion: "No criterion is a command.",
  noProseCriterion: "No criterion is prose.",
  noGenerators: "The config lists no generators.",
  noBuild: 'The config has no "leaks.build".',
  noSoftChecks: "The config marks no check as soft.",
  noJury: "The config has no jury.",
  noBrowser: "The config has no browser.",
  noQa: "The config turns QA off.",
  noLenses: "The config turns the lenses off.",
};

/** Why a change that lands did not go through a gate. */
export const PASSED_BY = {
  workflow: "Its workflow does not use it.",
  seed: "No agent wrote this change.",
};

export function isIdle({ gate, summary }: Pick<GateRecord, "gate" | "summary">): boolean {
  // Having that gate is what makes a task a fix, so without it there is no fix to test.
  const isNoFix = gate === "regression-test" && Object.values(PASSED_BY).includes(summary);
  return isNoFix || Object.values(IDLE).includes(summary);
}
