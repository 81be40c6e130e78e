// The few files that a task's words point to. It reads the map alone, and starts no process.
import { type Definition, fullName } from "../../code/map/facts";
import { keywordsOf, pairsOf, wordsOf } from "../../code/map/words";
import { isSample, isSupporting } from "../../code/places";
import { testFileMatcher } from "../../core/changes/test-files";
import { clip, oneLine } from "../../core/text";
import { type Index, INDEXES, type MapCache } from "./cache";

export const SLICE_FILES = 5;
const DEFINITIONS_PER_FILE = 6;
const CANDIDATES = 300;
/** A word in more files tells little, and ranking them all would stall the engine. */
const MAX_FILES_PER_TERM = 2000;
const MAX_LINE_CHARACTERS = 400;

/** Tuned on commits of hono, flask, cobra and ripgrep, which the trial therefore leaves out. */
const WEIGHTS: Record<Index, number> = { byPath: 2, byNames: 0.5, byText: 1 };
const BODY_WEIGHT = 0.5;
const NOT_PRODUCT_WEIGHT = 0.3;

export type Slice = { path: string; definitions: Definition[] }[];

/** Not a test, a sample or tooling. `testPaths` adds to the usual places of tests. */
export function productMatcher(testPaths: readonly string[]): (path: string) => boolean {
  const isTest = testFileMatcher(testPaths);
  return (path) => !isTest(path) && !isSample(path) && !isSupporting(path);
}

/** The definitions that share most words with the task, or else the first few, in file order. */
function likeliest(definitions: Definition[], terms: string[]): Definition[] {
  // Matches by prefix, so that "cookies" in a task finds getCookie.
  const isShared = (word: string): boolean =>
    terms.some((term) => term === word || (word.length > 3 && term.startsWith(word)));
  const firsts = new Map(definitions.toReversed().map((one) => [fullName(one), one]));
  const scored = [...firsts.values()].map((definition) => {
    const words = wordsOf(definition.name);
    return { definition, score: words.filter(isShared).length ** 2 / (words.length || 1) };
  });
  const sharing = scored.filter(({ score }) => score > 0);
  return (sharing.length > 0 ? sharing : scored.filter(({ definition }) => !definition.owner))
    .toSorted((a, b) => b.score - a.score || a.definition.line - b.definition.line)
    .slice(0, DEFINITIONS_PER_FILE)
    .map(({ definition }) => definition)
    .toSorted((a, b) => a.line - b.line);
}

const termsOf = (prose: string): string[] => [
  ...new Set([...keywordsOf(prose), ...pairsOf(prose)]),
];

/** The first line of `text` is its title. Empty if no file shares a word with it. */
export function sliceOf(cache: MapCache, text: string, testPaths: readonly string[]): Slice {
  const [title = "", ...body] = text.split("\n");
  const parts = [
    { terms: termsOf(title), weight: 1 },
    { terms: termsOf(body.join("\n")), weight: BODY_WEIGHT },
  ];
  const scores = new Map<string, number>();
  for (const index of INDEXES)
    for (const { terms, weight } of parts) {
      const rare = cache.rareAmong(index, terms, MAX_FILES_PER_TERM);
      for (const { path, score } of cache.search(index, rare, CANDIDATES))
        scores.set(path, (scores.get(path) ?? 0) + score * weight * WEIGHTS[index]);
    }

  const isProduct = productMatcher(testPaths);
  const terms = parts.flatMap((part) => part.terms);
  return [...scores]
    .map(([path, score]) => ({ path, score: isProduct(path) ? score : score * NOT_PRODUCT_WEIGHT }))
    .toSorted((a, b) => b.score - a.score)
    .slice(0, SLICE_FILES)
    .map(({ path }) => ({
      path,
      definitions: likeliest(cache.factsOf(path, "definitions") ?? [], terms),
    }));
}

export function sliceLines(slice: Slice): string[] {
  return slice.map(({ path, definitions }) => {
    const names = definitions.map((one) => `${fullName(one)}:${one.line}`).join(", ");
    return clip(oneLine(names === "" ? path : `${path} (${names})`), MAX_LINE_CHARACTERS);
  });
}
