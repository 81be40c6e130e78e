// Finds each test again after a change, though it was moved, renamed or edited.
import { grouped } from "../../core/grouping";
import type { Test } from "./suite";
import { isLiteral, isName } from "./code";

const MIN_LIKENESS = 0.5;
const MAX_COMPARISONS = 250_000;

/** Words that any two tests share. */
const COMMON_WORDS =
  /^(it|test|testing|def|fn|func|self|t|T|async|await|const|let|var|new|if|err|nil|expect|require|assert\w*|to[A-Z]\w*|Equal|(Error|Fatal)f?|should)$/;

const bodyOf = ({ body }: Test): string => body.join(" ");

/** From the surest sign to the weakest. */
const SAME_BY: ((test: Test) => unknown[])[] = [
  (test) => [test.path, test.title, bodyOf(test)],
  (test) => [test.name, bodyOf(test)],
  (test) => [test.path, test.title],
  (test) => [bodyOf(test)],
  (test) => [test.title ?? test.path],
  (test) => [test.path, test.name],
];

export const meaningOf = (words: string[]): Set<string> =>
  new Set(words.filter((word) => isLiteral(word) || (isName(word) && !COMMON_WORDS.test(word))));

const gistOf = ({ name, body }: Test): Set<string> => meaningOf([...body, ...name.split(/[\s_]+/)]);

export function likeness(a: Set<string>, b: Set<string>): number {
  let shared = 0;
  for (const word of a) if (b.has(word)) shared++;
  return (2 * shared) / (a.size + b.size || 1);
}

/** Maps each old test to what it has become. One that is gone has no entry. */
export function pairTests(before: Test[], after: Test[]): Map<Test, Test> {
  const pairs = new Map<Test, Test>();
  const [lone, free] = [new Set(before), new Set(after)];
  const pair = (old: Test, now: Test): void => {
    pairs.set(old, now);
    lone.delete(old);
    free.delete(now);
  };

  for (const sameBy of SAME_BY) {
    const keyOf = (test: Test): string => JSON.stringify([test.title === null, ...sameBy(test)]);
    const twins = grouped(free, keyOf);
    for (const old of lone) {
      const twin = twins.get(keyOf(old))?.shift();
      if (twin) pair(old, twin);
    }
  }

  if (lone.size * free.size > MAX_COMPARISONS) return pairs;
  const candidates = [...free].map((now) => ({ now, meaning: gistOf(now) }));
  const scored = [...lone].flatMap((old) => {
    const own = gistOf(old);
    return candidates.map(({ now, meaning }) => ({ old, now, score: likeness(own, meaning) }));
  });
  const alike = scored.filter(
    ({ old, now, score }) => score >= MIN_LIKENESS && (old.title === null) === (now.title === null),
  );
  for (const { old, now } of alike.toSorted((a, b) => b.score - a.score)) {
    if (lone.has(old) && free.has(now)) pair(old, now);
  }
  return pairs;
}

/** Multiset difference: each item of `others` cancels one equal item of `from`. */
export function minus<T>(from: T[], others: T[], keyOf: (item: T) => string): T[] {
  const equals = grouped(others, keyOf);
  return from.filter((item) => equals.get(keyOf(item))?.pop() === undefined);
}
