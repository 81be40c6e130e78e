import { pathMatcher } from "./paths";

const USUAL_TESTS =
  /(^|\/)(tests?|specs?|__tests__|testdata|e2e)\/|(^|\/|[._-])(tests?|spec)\.\w+$|(^|\/)(test[_-][^/]*|conftest\.py)$/i;

/** Tells tests and what supports them from the code under test. `listed` adds to the usual places. */
export function testFileMatcher(listed: readonly string[]): (path: string) => boolean {
  const isListed = pathMatcher(listed);
  return (path) => USUAL_TESTS.test(path) || isListed(path);
}
