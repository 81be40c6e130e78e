import { pathMatcher } from "../paths";

const USUAL_TESTS = [
  /(^|\/)(tests?|specs?|__tests__|testdata|e2e)\//i,
  /(^|[/._-])tests?(-d)?\.\w+$|[._-]spec\.\w+$/i,
  /(^|\/)(test[_-][^/]*|conftest\.py)$/i,
  /[a-z]Tests?\.(java|kt|cs|swift|php|scala)$/,
];

/** Tells tests and what supports them from the code under test. `listed` adds to the usual places. */
export function testFileMatcher(listed: readonly string[]): (path: string) => boolean {
  const isListed = pathMatcher(listed);
  return (path) => USUAL_TESTS.some((usual) => usual.test(path)) || isListed(path);
}
