import { Codebase } from "../../code/codebase";
import { isForeign, isSample, isSchema, isSupporting, sourceEcosystem } from "../../code/places";
import type { ChangedFile } from "../../core/changes/diff";
import { testFileMatcher } from "../../core/changes/test-files";
import { listed } from "../../core/text";
import { type BoundaryRules, emptyReport, type Report, type Survey } from "./report";

export type Inspection = {
  before: Codebase;
  after: Codebase;
  files: ChangedFile[];
  isChanged: (path: string) => boolean;
  /** Those of other people's code too, which `files` leaves out. */
  changedPaths: string[];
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
    changedPaths: [...changed],
    isProduct: (path) => !isTest(path) && !isSample(path) && !isSupporting(path),
    rules: rules.boundaries,
    report: emptyReport(),
  };
}

export async function noteUnreadable({ before, after, files, report }: Inspection): Promise<void> {
  const isUnreadable = async (code: Codebase, path: string): Promise<boolean> => {
    const outline = sourceEcosystem(path) || isSchema(path) ? code.outline(path) : undefined;
    const [source, manifest] = await Promise.all([outline, code.manifestAt(path)]);
    return source?.unread !== undefined || manifest?.isUnreadable === true;
  };
  const unreadable = await Promise.all(
    files.map(({ path }) => Promise.all([isUnreadable(before, path), isUnreadable(after, path)])),
  );
  const paths = files.filter((_, at) => unreadable[at]?.includes(true)).map(({ path }) => path);
  if (paths.length > 0)
    report.notVerified.push(
      `Boundaries were checked only in part in ${listed(paths)}: too long, not UTF-8, or not parsed whole.`,
    );
}
