// Sorts a change's files into tests, code, and what no test could be expected to notice.
import { languageNameOf } from "../../code/source-tree";
import { isDependencyFile } from "../../core/changes/dependency-files";
import type { FileDiff } from "../../core/changes/diff";
import { testFileMatcher } from "../../core/changes/test-files";
import type { Rules } from "../../core/verdicts/rules";
import { isSnapshot } from "./expectations";

/** Deeper down than a package's top, a folder or a file with such a name is part of the product. */
const ASIDE_FOLDER =
  /^((packages|crates|apps|libs)\/[^/]+\/)?(docs?\/|_?examples?\/|samples?\/|bench(es|marks?)?\/|fuzz\/|[^/]+\.conf(ig)?\.\w+$)|(^|\/)(vendor|third_party|node_modules|\.[^/]+)\//i;
const FOR_A_TOOL =
  /(^|\/)(\.[^/]+|[^/]+\.(stories|bench)\.\w+|setup\.py|noxfile\.py|(package|module)-info\.java)$|\.d\.[cm]?ts$/i;
const OTHER_CODE =
  /\.(rb|kt|scala|cs|php|swift|c|h|cc|cpp|hpp|exs?|dart|lua|sh|bash|pl|sql|vue|svelte|zig|hs|clj)$/i;

export const isCode = (path: string): boolean =>
  languageNameOf(path) !== undefined || OTHER_CODE.test(path);

export type SortedFiles = {
  /** With their data, their helpers and their snapshots. */
  tests: FileDiff[];
  /** Code that runs, whether or not its language has a grammar here. */
  code: FileDiff[];
  /** What the old code lacks. It keeps the change's packages, which the tests may need. */
  undone: FileDiff[];
};

export function testMatcher({ tests }: Pick<Rules, "tests">): (path: string) => boolean {
  const isTest = testFileMatcher(tests.paths);
  return (path) =>
    isTest(path) || isSnapshot(path) || /(^|\/)(__mocks__|(__)?fixtures(__)?)\//.test(path);
}

export function sortFiles(diff: FileDiff[], rules: Pick<Rules, "tests">): SortedFiles {
  const isTest = testMatcher(rules);
  const others = diff.filter(({ path }) => !isTest(path));
  return {
    tests: diff.filter(({ path }) => isTest(path)),
    code: others.filter(
      ({ path }) => isCode(path) && !ASIDE_FOLDER.test(path) && !FOR_A_TOOL.test(path),
    ),
    undone: others.filter(({ path }) => !isDependencyFile(path)),
  };
}
