// Finds where each old assertion went, and which are lost.
import { grouped } from "../../core/grouping";
import type { Assertion } from "../../code/tests/assertions";
import { isLiteral, isName } from "../../code/tests/code";
import { likeness, meaningOf, minus } from "../../code/tests/pairing";
import type { Test } from "../../code/tests/suite";

/** A test after the change, with what it has gained. */
type Growth = { test: Test; assertions: Assertion[]; words: Set<string>; hasNewLoop: boolean };

const LOOP = /^(for|each|forEach|parametrize|subTest|range|case|test_case)$/;
const OF_WHOLE_VALUE = /(==|Equal|toMatchObject) [[{]|InlineSnapshot/;
const CHECKS_NO_ERROR = /NoError (\w+ )?err$|^if err != nil$/;
const MIN_SHARED_VALUES = 0.75;

const keyOf = ({ key }: Assertion): string => key;

function growthOf(test: Test, old: Test | undefined): Growth {
  const dropped = minus(old?.assertions ?? [], test.assertions, keyOf);
  const droppedWords = dropped.flatMap(({ words }) => words);
  const kept = minus(old?.words ?? [], droppedWords, String);
  const assertions = minus(test.assertions, old?.assertions ?? [], keyOf);
  const words = minus(test.words, kept, String);
  return {
    test,
    assertions,
    words: new Set(words),
    hasNewLoop: words.some((word) => LOOP.test(word)),
  };
}

function valuesOf({ body, assertions }: Test): Set<string> {
  const messages = assertions.flatMap(({ message }) => message);
  return new Set(minus(body.filter(isLiteral), messages, String));
}

/** A common assertion such as "status is 200" has moved only if the other test uses much the same values. */
function shareValues(a: Test, b: Test): boolean {
  const values = [a, b].map(valuesOf);
  const haveValues = values.every(({ size }) => size > 0);
  const sets = haveValues ? values : [a, b].map(({ body }) => meaningOf(body));
  const [few = [], many = []] = sets.map((set) => [...set]).toSorted((x, y) => x.length - y.length);
  return few.filter((value) => many.includes(value)).length >= few.length * MIN_SHARED_VALUES;
}

/** Whether its values are now a row of a table-driven test of the same subject. */
function isTabled({ operands }: Assertion, tables: Growth[]): boolean {
  const values = operands.filter(isLiteral);
  const holdsIt = ({ test, words }: Growth): boolean =>
    values.every((value) => words.has(value)) &&
    operands.some((word) => isName(word) && test.words.includes(word));
  return values.length > 0 && tables.some(holdsIt);
}

/** An assertion with no values of its own must resemble one in a new loop. */
function isLooped({ key, words, operands }: Assertion, successors: Growth[]): boolean {
  const verbsOf = (all: string[], others: string[]): string => minus(all, others, String).join();
  const isLikeIt = (gain: Assertion): boolean =>
    verbsOf(gain.words, gain.operands) === verbsOf(words, operands);
  return (
    !operands.some(isLiteral) &&
    successors.some(
      ({ hasNewLoop, assertions, test }) =>
        hasNewLoop && (assertions.some(isLikeIt) || test.assertions.some((it) => it.key === key)),
    )
  );
}

/** Whether a new comparison of a whole object, or a snapshot, holds the values that it expected. */
function isAbsorbed({ operands }: Assertion, gained: Assertion[]): boolean {
  const partsOf = (words: string[]): string[] => words.join(" ").match(/\w+/g) ?? [];
  const expected = partsOf(operands.filter(isLiteral));
  const wholes = gained.filter(({ key }) => OF_WHOLE_VALUE.test(key));
  const holdsIt = ({ words }: Assertion): boolean =>
    minus(expected, partsOf(words), String).length === 0;
  return expected.length > 0 && wholes.some(holdsIt);
}

/** "It is defined" adds nothing where an exact assertion checks the same thing. */
function isImplied({ isLoose, operands }: Assertion, now: Test | undefined): boolean {
  const subject = ` ${operands.join(" ")} `;
  const looksAtIt = (other: Assertion): boolean =>
    !other.isLoose &&
    ` ${other.operands.join(" ")} `.includes(subject) &&
    !CHECKS_NO_ERROR.test(other.key);
  return isLoose && (now?.assertions.some(looksAtIt) ?? false);
}

/** In Go, each step that can fail has its check. Those of steps that are gone go with them. */
function withoutIdleChecks(missing: Assertion[], old: Test, now: Test | undefined): Assertion[] {
  const stepsIn = ({ words }: Test): number =>
    words.join(" ").match(/\b(err|_) :?= /g)?.length ?? 0;
  const stepsGone = now ? Math.max(0, stepsIn(old) - stepsIn(now)) : 0;
  const idle = missing.filter(({ key }) => CHECKS_NO_ERROR.test(key)).slice(0, stepsGone);
  return missing.filter((lost) => !idle.includes(lost));
}

/** As when `assert f() == 3` becomes `assert f()`. */
function dropsTheValue({ isBare, operands }: Assertion, lost: Assertion): boolean {
  const isOfSameSubject = operands.every((word, at) => word === lost.operands[at]);
  return isBare && isOfSameSubject && isLiteral(lost.operands[operands.length] ?? "");
}

/** Each new assertion replaces the most similar old one. A loose one can only replace a loose one. */
function unreplaced(missing: Assertion[], gained: Assertion[]): Assertion[] {
  const open = new Map(missing.map((lost) => [lost, meaningOf(lost.words)]));
  for (const gain of gained.toSorted((a, b) => Number(b.isLoose) - Number(a.isLoose))) {
    const meaning = meaningOf(gain.words);
    const [closest] = [...open]
      .filter(([lost]) => lost.isLoose || !(gain.isLoose || dropsTheValue(gain, lost)))
      .toSorted(([, a], [, b]) => likeness(b, meaning) - likeness(a, meaning));
    if (closest) open.delete(closest[0]);
  }
  return [...open.keys()];
}

/** For each old test, the assertions that have neither moved nor been rewritten. */
export function lostAssertions(
  before: Test[],
  after: Test[],
  pairs: Map<Test, Test>,
): Map<Test, Assertion[]> {
  const origins = new Map([...pairs].map(([old, now]) => [now, old]));
  const growths = new Map(after.map((test) => [test, growthOf(test, origins.get(test))]));
  const grown = [...growths.values()].filter(({ words }) => words.size > 0);
  const tables = grown.filter(
    ({ test }) => test.assertions.length > 0 && test.words.some((word) => LOOP.test(word)),
  );
  const gains = grown.flatMap((growth) =>
    growth.assertions.map((assertion) => ({ assertion, growth })),
  );
  const arrivals = grouped(gains, ({ assertion }) => assertion.key);
  const moved = new Set<Assertion>();

  const destinationOf = ({ key }: Assertion, old: Test): Growth | undefined => {
    const places = arrivals.get(key) ?? [];
    // Outside a test, an assertion may stand in a function that nothing calls.
    const at = places.findIndex(
      ({ growth: { test } }) =>
        old.title === null || (test.title !== null && shareValues(old, test)),
    );
    const [place] = at === -1 ? [] : places.splice(at, 1);
    if (place) moved.add(place.assertion);
    return place?.growth;
  };

  const lostFrom = (old: Test): Assertion[] => {
    const now = pairs.get(old);
    const dropped = minus(old.assertions, now?.assertions ?? [], keyOf);
    const destinations = dropped.map((lost) => destinationOf(lost, old));
    const tabledIn = now
      ? []
      : tables.filter(
          ({ test, hasNewLoop }) => hasNewLoop && test.path === old.path && shareValues(old, test),
        );
    // A split test continues in each of its parts, and a merged one in its table.
    const successors = [...new Set([now && growths.get(now), ...destinations, ...tabledIn])].filter(
      (it) => it !== undefined,
    );
    const gained = successors
      .flatMap(({ assertions }) => assertions)
      .filter((it) => !moved.has(it));
    const missing = dropped
      .filter((_, at) => destinations[at] === undefined)
      .filter(
        (lost) =>
          !isTabled(lost, tables) && !isLooped(lost, successors) && !isAbsorbed(lost, gained),
      );
    const open = withoutIdleChecks(missing, old, now).filter((lost) => !isImplied(lost, now));
    return unreplaced(open, gained);
  };
  return new Map(before.map((old) => [old, lostFrom(old)]));
}
