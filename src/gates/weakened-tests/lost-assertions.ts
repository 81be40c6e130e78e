// Follows each old assertion to where it went, if it went anywhere.
import { grouped } from "../../core/grouping";
import type { Assertion } from "./assertions";
import { isLiteral, isName } from "./code";
import { likeness, meaningOf, minus } from "./pairing";
import type { Test } from "./suite";

/** A test as it is after the change, with what it did not have before. */
type Growth = { test: Test; assertions: Assertion[]; words: Set<string>; hasNewLoop: boolean };

const LOOP = /^(for|each|forEach|parametrize|subTest|range|case|test_case)$/;
const OF_WHOLE_VALUE = /(==|Equal|toMatchObject) [[{]|InlineSnapshot/;
const LEAST_SHARED_VALUES = 0.75;

const keyOf = ({ key }: Assertion): string => key;

function growthOf(test: Test, old: Test | undefined): Growth {
  const dropped = minus(old?.assertions ?? [], test.assertions, keyOf);
  const kept = minus(
    old?.words ?? [],
    dropped.flatMap(({ words }) => words),
    String,
  );
  const assertions = minus(test.assertions, old?.assertions ?? [], keyOf);
  const words = minus(test.words, kept, String);
  return {
    test,
    assertions,
    words: new Set(words),
    hasNewLoop: words.some((word) => LOOP.test(word)),
  };
}

/** "The status is 200" has moved only if the other test does much the same to get there. */
function shareValues(a: Test, b: Test): boolean {
  const [few = [], many = []] = [a, b]
    .map(({ body }) => [...new Set(body.filter(isLiteral))])
    .toSorted((x, y) => x.length - y.length);
  return few.filter((value) => many.includes(value)).length >= few.length * LEAST_SHARED_VALUES;
}

/** Whether its values are now a row of a table that is put to the same subject. */
function isTabled({ operands }: Assertion, tables: Growth[]): boolean {
  const values = operands.filter(isLiteral);
  const holdsIt = ({ test, words }: Growth): boolean =>
    values.every((value) => words.has(value)) &&
    operands.some((word) => isName(word) && test.words.includes(word));
  return values.length > 0 && tables.some(holdsIt);
}

/** One with no values of its own to look for must be like an assertion in a loop that is new. */
function isLooped({ words, operands }: Assertion, heirs: Growth[]): boolean {
  const verbsOf = (all: string[], others: string[]): string => minus(all, others, String).join();
  const isLikeIt = (gain: Assertion): boolean =>
    verbsOf(gain.words, gain.operands) === verbsOf(words, operands);
  return (
    !operands.some(isLiteral) &&
    heirs.some(({ hasNewLoop, assertions }) => hasNewLoop && assertions.some(isLikeIt))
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

/** Each new assertion takes the place of the old one most like it. A loose one, only of a loose one. */
function unreplaced(missing: Assertion[], gained: Assertion[]): Assertion[] {
  const open = new Map(missing.map((lost) => [lost, meaningOf(lost.words)]));
  for (const gain of gained.toSorted((a, b) => Number(b.isLoose) - Number(a.isLoose))) {
    const meaning = meaningOf(gain.words);
    const [closest] = [...open]
      .filter(([lost]) => lost.isLoose || !gain.isLoose)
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
    // A test that is split up lives on in each of its parts.
    const heirs = [...new Set([now && growths.get(now), ...destinations])].filter(
      (it) => it !== undefined,
    );
    const gained = heirs.flatMap(({ assertions }) => assertions).filter((it) => !moved.has(it));
    const missing = dropped
      .filter((_, at) => destinations[at] === undefined)
      .filter(
        (lost) => !isTabled(lost, tables) && !isLooped(lost, heirs) && !isAbsorbed(lost, gained),
      );
    return unreplaced(missing, gained);
  };
  return new Map(before.map((old) => [old, lostFrom(old)]));
}
