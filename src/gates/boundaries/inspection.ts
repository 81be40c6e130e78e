import { Codebase } from "../../code/codebase";
import { isForeign, isSample, isSupporting } from "../../code/places";
import type { ChangedFile } from "../../core/changes/diff";
import { testFileMatcher } from "../../core/changes/test-files";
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

export function inspectionOf({ before, after, files, rules, dist }: Survey): Inspection {
  const isTest = testFileMatcher(rules.tests.paths);
  const changed = new Set(files.map(({ path }) => path));
  const trunk = new Codebase(before, dist);
  return {
    before: trunk,
    after: new Codebase(after, dist, { codebase: trunk, changed }),
    files: files.filter(({ path }) => !isForeign(path)),
    isChanged: (path) => changed.has(path),
    isProduct: (path) => !isTest(path) && !isSample(path) && !isSupporting(path),
    rules: rules.boundaries,
    report: emptyReport(),
  };
}
