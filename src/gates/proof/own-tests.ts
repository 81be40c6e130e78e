// The tests that a change adds or edits, and how a runner will name them.
import type { Test } from "../../code/tests/suite";
import { literalPattern } from "../../core/text";
import type { Orders } from "./orders";

/** A file whose tests are all as they were has changed in a table or a helper, which any may use. */
export function ownTestsAmong(after: Test[], pairs: Map<Test, Test>, testFiles: string[]): Test[] {
  const same = [...pairs].filter(([old, now]) => old.words.join(" ") === now.words.join(" "));
  const untouched = new Set(same.map(([, now]) => now));
  const own = after.filter((test) => !untouched.has(test));
  const quiet = testFiles.filter((path) => !own.some((test) => test.path === path));
  return [...own, ...after.filter(({ path }) => quiet.includes(path))];
}

/** A name may be computed, in whole or in part. */
function patternOf({ name, title, isNameComputed }: Test): string {
  if (title === null) return "";
  // Its tokens are joined with no spaces, so a piece that has one is from a string.
  if (isNameComputed)
    return literalPattern(
      name
        .split(/[+"\\]|\$\{.*?\}/)
        .find((piece) => /\w \w/.test(piece))
        ?.trim() ?? "",
    );
  const pieces = name
    .trim()
    .split(/\$\{[^}]*\}|%[a-z#]|\$[\w.]+|\\./)
    .map(literalPattern);
  return `(^|[\\s:./])${pieces.join(".*").replaceAll(" ", "\\s+")}($|[[(/]|::| > )`;
}

export function patternsFor(own: Test[]): Orders["ownTests"] {
  return own.map((test) => ({ pattern: patternOf(test), asserts: test.assertions.length > 0 }));
}
