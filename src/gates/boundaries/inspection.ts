// The detectors that read code. They run in the inspector's thread.
import { Codebase } from "../../code/codebase";
import { isSample, isSupporting } from "../../code/places";
import type { ChangedFile } from "../../core/diff";
import { testFileMatcher } from "../../core/test-files";
import { type BoundaryRules, emptyReport, type Report, type Survey } from "./report";

export type Inspection = {
  before: Codebase;
  after: Codebase;
  files: ChangedFile[];
  isChanged: (path: string) => boolean;
  /** Not a test, a sample or tooling. */
  isProduct: (path: string) => boolean;
  rules: BoundaryRules["boundaries"];
  report: Report;
};

/** `trunk` is what is already known of `survey.before`. */
export function inspectionOf(
  { after, files, rules, dist }: Survey,
  trunk: Codebase,
  changed: Set<string>,
): Inspection {
  const isTest = testFileMatcher(rules.tests.paths);
  return {
    before: trunk,
    after: new Codebase(after, dist, { codebase: trunk, changed }),
    files,
    isChanged: (path) => changed.has(path),
    isProduct: (path) => !isTest(path) && !isSample(path) && !isSupporting(path),
    rules: rules.boundaries,
    report: emptyReport(),
  };
}
