// What a suite checked before a change and no longer does.
import type { Fact } from "../../core/facts";
import { grouped } from "../../core/grouping";
import { listed, plural } from "../../core/text";
import { minus } from "./pairing";
import type { Assertion } from "./assertions";
import type { Skip, Suite, Test } from "./suite";
import { quoted, weakening } from "./weakening";

export type Comparison = {
  before: Suite;
  after: Suite;
  pairs: Map<Test, Test>;
  /** Whether words of a test in this file name code that the change removes. */
  isOfRemovedCode(path: string, words: string[]): boolean;
};

const TABLE = /^(for|each|forEach|parametrize|subTest|range|case|test_case)$/;

const keyOf = ({ key }: Assertion): string => key;
const isLiteral = (word: string): boolean => /^["\d]/.test(word);

/** Whether the values that were asserted one by one are now rows of a table. */
function isTabled(assertion: Assertion, tables: Set<string>[]): boolean {
  const values = assertion.words.filter(isLiteral);
  return values.length > 0 && tables.some((table) => values.every((value) => table.has(value)));
}

/** The edited and new tests that loop, each as its words. */
function tablesIn({ after, pairs }: Comparison): Set<string>[] {
  const isSame = ([old, now]: [Test, Test]): boolean => old.words.join() === now.words.join();
  const untouched = new Set([...pairs].filter(isSame).map(([, now]) => now));
  return after.tests
    .filter((test) => !untouched.has(test) && test.assertions.length > 0)
    .filter(({ words }) => words.some((word) => TABLE.test(word)))
    .map(({ words }) => new Set(words));
}

/** For each old test, the assertions that have neither moved nor been rewritten. */
function lostAssertions(comparison: Comparison): Map<Test, Assertion[]> {
  const { before, after, pairs, isOfRemovedCode } = comparison;
  const origins = new Map([...pairs].map(([old, now]) => [now, old]));
  const gainsOf = (now: Test): Assertion[] =>
    minus(now.assertions, origins.get(now)?.assertions ?? [], keyOf);
  const gainsAmong = (tests: Test[]): Map<string, Assertion[]> =>
    grouped(tests.flatMap(gainsOf), keyOf);
  // Outside a test, an assertion may stand in a function that nothing calls.
  const inTests = gainsAmong(after.tests.filter(({ title }) => title !== null));
  const anywhere = gainsAmong(after.tests);
  const tables = tablesIn(comparison);

  const lostFrom = (old: Test): Assertion[] => {
    const now = pairs.get(old);
    const gained = now ? gainsOf(now) : [];
    const moved = old.title === null ? anywhere : inTests;
    const missing = minus(old.assertions, now?.assertions ?? [], keyOf)
      .filter(({ key }) => moved.get(key)?.pop() === undefined)
      .filter((lost) => !isTabled(lost, tables) && !isOfRemovedCode(old.path, lost.words));
    // A loose assertion takes the place of a loose one only.
    const looseGains = gained.filter(({ isLoose }) => isLoose).length;
    const loose = missing.filter(({ isLoose }) => isLoose).slice(looseGains);
    const open = [...missing.filter(({ isLoose }) => !isLoose), ...loose];
    return open.length > gained.length - looseGains ? open : [];
  };
  return new Map(before.tests.map((old) => [old, lostFrom(old)]));
}

function deletions({ pairs, isOfRemovedCode }: Comparison, lost: Map<Test, Assertion[]>): Fact[] {
  const deleted = [...lost.keys()].filter((old) => {
    if (old.title === null || pairs.has(old) || isOfRemovedCode(old.path, old.words)) return false;
    const hasRun = old.skips.every(({ isConditional }) => isConditional);
    return hasRun && (old.assertions.length === 0 || lost.get(old)?.length !== 0);
  });
  return [...grouped(deleted, ({ path }) => path)].map(([path, tests]) => {
    const titles = tests.map(({ title }) => title ?? "");
    const text = `Deletes ${plural(tests.length, "test")} from ${path}: ${listed(titles.map(quoted), 3)}.`;
    return weakening({ path, how: "deleted", identity: titles.toSorted(), text });
  });
}

function removals({ pairs }: Comparison, lost: Map<Test, Assertion[]>): Fact[] {
  // One taken from a helper is missed by every test that calls it.
  const told = new Set<Assertion>();
  return [...lost].flatMap(([old, assertions]) => {
    const now = pairs.get(old);
    const untold = assertions.filter((assertion) => !told.has(assertion));
    if (untold.length === 0 || (now === undefined && old.title !== null)) return [];
    for (const assertion of untold) told.add(assertion);
    const { path, line } = now ?? { path: old.path, line: undefined };
    const place = old.title === null ? path : `${quoted(old.title)} in ${path}`;
    const texts = listed(
      untold.map(({ text }) => quoted(text)),
      3,
    );
    const text = `Leaves ${place} with fewer or looser assertions. It had ${texts}.`;
    const kept = minus(now?.assertions ?? [], old.assertions, keyOf).map(keyOf);
    const identity = [old.title, untold.map(keyOf), kept];
    return weakening({ path, line, how: "assertions", identity, text });
  });
}

/** A new test may run only on some machines. One that never runs is no test. */
function newSkip(now: Test, old: Test | undefined): Skip | undefined {
  const had = old?.skips ?? [];
  if (had.some(({ isConditional }) => !isConditional)) return undefined;
  const always = now.skips.find(({ isConditional }) => !isConditional);
  if (always || !old || now.skips.length <= had.length) return always;
  return minus(now.skips, had, ({ text }) => text)[0];
}

function skips({ after, pairs }: Comparison): Fact[] {
  const origins = new Map([...pairs].map(([old, now]) => [now, old]));
  const skipped = after.tests.flatMap((test) => {
    const skip = newSkip(test, origins.get(test));
    return skip ? { test, skip } : [];
  });
  return [...grouped(skipped, ({ skip }) => skip)].map(([skip, found]) => {
    const titles = found.map(({ test }) => test.title ?? "");
    const path = found[0]?.test.path ?? "";
    const verb = skip.isConditional ? "May skip" : "Skips";
    const text = `${verb} ${listed(titles.map(quoted), 3)} in ${path}, with ${skip.text}.`;
    const identity = [titles, skip.text, skip.isConditional];
    return weakening({ path, line: skip.line, how: "skipped", identity, text });
  });
}

function focuses({ before, after }: Comparison): Fact[] {
  return minus(after.focuses, before.focuses, ({ title }) => title).map(({ path, line, title }) => {
    const text = `Focuses on ${quoted(title)} in ${path}, so that other tests do not run.`;
    return weakening({ path, line, how: "focused", identity: title, text });
  });
}

export function weakeningsIn(comparison: Comparison): Fact[] {
  const lost = lostAssertions(comparison);
  return [
    ...deletions(comparison, lost),
    ...removals(comparison, lost),
    ...skips(comparison),
    ...focuses(comparison),
  ];
}
