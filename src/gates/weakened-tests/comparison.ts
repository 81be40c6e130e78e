// What a suite checked before a change and no longer does.
import type { Fact } from "../../core/decisions/facts";
import { grouped } from "../../core/grouping";
import { listed, plural } from "../../core/text";
import type { Assertion } from "../../code/tests/assertions";
import { lostAssertions } from "./lost-assertions";
import { minus } from "../../code/tests/pairing";
import type { Skip, Suite, Test } from "../../code/tests/suite";
import { quoted, weakening } from "./weakening";

export type Comparison = {
  before: Suite;
  after: Suite;
  pairs: Map<Test, Test>;
  /** The names of code that the change removes. */
  gone: Set<string>;
};

const EXCUSES_FAILURE = /fail|panic|except/i;

/** A variable of the test's own may happen to have the name of something that is gone. */
function mentions({ words }: Test | Assertion, names: Set<string>): boolean {
  const isSet = (name: string): boolean =>
    words.some((word, at) => word === name && /^:?=$/.test(words[at + 1] ?? ""));
  return words.some((word) => names.has(word) && !isSet(word));
}

function deletions({ pairs, gone }: Comparison, lost: Map<Test, Assertion[]>): Fact[] {
  const deleted = [...lost.keys()].filter((old) => {
    if (old.title === null || pairs.has(old) || mentions(old, gone)) return false;
    const hasRun = old.skips.every(({ isConditional }) => isConditional);
    if (old.assertions.length === 0) return old.skips.length === 0;
    return hasRun && lost.get(old)?.length !== 0;
  });
  return [...grouped(deleted, ({ path }) => path)].map(([path, tests]) => {
    const titles = tests.map(({ title }) => title ?? "");
    const text = `Deletes ${plural(tests.length, "test")} from ${path}: ${listed(titles.map(quoted), 3)}.`;
    return weakening({ path, how: "deleted", identity: titles.toSorted(), text });
  });
}

function removals({ pairs, gone }: Comparison, lost: Map<Test, Assertion[]>): Fact[] {
  // An assertion removed from a helper is lost to every test that calls it.
  const told = new Set<Assertion>();
  return [...lost].flatMap(([old, assertions]) => {
    const now = pairs.get(old);
    const untold = assertions.filter(
      (assertion) => !told.has(assertion) && !mentions(assertion, gone),
    );
    if (untold.length === 0 || (now === undefined && old.title !== null)) return [];
    for (const assertion of untold) told.add(assertion);
    const { path, line } = now ?? { path: old.path, line: undefined };
    const place = old.title === null ? path : `${quoted(old.title)} in ${path}`;
    const texts = listed(
      untold.map(({ text }) => quoted(text)),
      3,
    );
    const text = `Removes or loosens ${plural(untold.length, "assertion")} of ${place}: ${texts}.`;
    const identity = [old.title, untold.map(({ key }) => key)];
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
    const titles = found.map(({ test }) => test.title ?? "the assertions");
    const path = found[0]?.test.path ?? "";
    const names = listed(titles.map(quoted), 3);
    const verb = skip.isConditional ? "May skip" : "Skips";
    const effect = EXCUSES_FAILURE.test(skip.text) ? `Lets ${names} fail` : `${verb} ${names}`;
    const text = `${effect} in ${path}, with ${skip.text}.`;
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
  const { before, after, pairs } = comparison;
  const lost = lostAssertions(before.tests, after.tests, pairs);
  return [
    ...deletions(comparison, lost),
    ...removals(comparison, lost),
    ...skips(comparison),
    ...focuses(comparison),
  ];
}
