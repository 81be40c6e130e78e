// Seeded inputs for the parsers. MILLWRIGHT_FUZZ_SEED and MILLWRIGHT_FUZZ_RUNS search further.
import fc from "fast-check";

const seed = Number(process.env.MILLWRIGHT_FUZZ_SEED ?? 1);
const numRuns = Number(process.env.MILLWRIGHT_FUZZ_RUNS ?? 200);

export function fuzz<T>(inputs: fc.Arbitrary<T>, check: (input: T) => void) {
  fc.assert(fc.property(inputs, check), { seed, numRuns });
}

const AWKWARD = ["", " ", "\n", "\r\n", "\t", "\0", "\uFEFF", "\u2028", "\u001B[2J", "😀", "é"];
const BUILT_IN = ["__proto__", "constructor", "toString"];

/** A format's own words, among those that trip any parser. */
export const pieceOf = (words: string[]) =>
  fc.oneof(
    { weight: 8, arbitrary: fc.constantFrom(...words) },
    { weight: 2, arbitrary: fc.constantFrom(...AWKWARD, ...BUILT_IN) },
    { weight: 1, arbitrary: fc.string({ unit: "binary", maxLength: 4 }) },
  );

export const textOf = (words: string[]) =>
  fc.array(pieceOf(words), { maxLength: 40, size: "max" }).map((pieces) => pieces.join(""));

/** A sound text with a few stretches cut out or written over. */
export function damagedText(sound: string, words: string[]) {
  const edit = fc.tuple(fc.nat(sound.length), fc.nat(8), pieceOf(words));
  return fc
    .array(edit, { minLength: 1, maxLength: 3 })
    .map((edits) =>
      edits.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), sound),
    );
}

function pathsIn(value: unknown): string[][] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [
    [key],
    ...pathsIn(inner).map((path) => [key, ...path]),
  ]);
}

function replaced(value: any, [key, ...rest]: string[], put: unknown): unknown {
  if (key === undefined) return put;
  const copy = Array.isArray(value) ? [...value] : { ...value };
  return Object.assign(copy, { [key]: replaced(value[key], rest, put) });
}

/** A sound value with one of its parts replaced, so that the damage gets past the syntax. */
export function damagedValue(sound: object, words: string[]) {
  const part = fc.oneof(pieceOf(words), fc.jsonValue({ maxDepth: 2 }), fc.constant(undefined));
  return fc
    .tuple(fc.constantFrom(...pathsIn(sound)), part)
    .map(([path, put]) => replaced(sound, path, put));
}
