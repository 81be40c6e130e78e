// What one assertion says, and whether it can fail at all.
import type { Claim } from "./languages/language";
import { type Code, isName } from "./code";

export type Assertion = {
  /** Equal for two that differ only in layout. */
  key: string;
  words: string[];
  /** Its words without those that say how it compares. */
  operands: string[];
  /** As it was written. */
  text: string;
  /** It holds for nearly any value, as "is defined" does. */
  isLoose: boolean;
};

const MOST_QUOTED_CHARACTERS = 400;
const CONSTANT = /^(true|false|null|undefined|True|False|None|nil|not)$/;
const FAILS_IF_REACHED = /fail|fatal|^error|unreachable|assertions/i;
const COMPARES = /equal|^toBe$|^is$|^same$|_eq$|assertIs$/i;
const LOOSE = new RegExp(
  [
    /(toBeDefined|toBeTruthy|not\.toBe(Null|Undefined|null|undefined))$/,
    /(isnot|!=)None$|^assertIsNotNone/,
    /^\w+\.NotNil|^if.*==nil$/,
    /\.is_(ok|some)$/,
  ]
    .map(({ source }) => source)
    .join("|"),
);

export function isTautology(code: Code, { operands, verbs }: Claim): boolean {
  const sides = operands.map((operand) => code.essence(operand));
  const [first, second] = sides.map((words) => words.join(" "));
  if (first === undefined || verbs.some((verb) => FAILS_IF_REACHED.test(verb))) return false;
  if (verbs[0] === "if") return /^false$|^false &&|&& false$/.test(first);
  if (sides.some((words) => /^true (\|\||or) | (\|\||or) true$/i.test(words.join(" "))))
    return true;
  const compares = verbs.some((verb) => COMPARES.test(verb)) || verbs.join() === "assert";
  // Two calls that are written alike may give different values, as those of a cache might.
  const isCalled = operands.some((operand) => code.words(operand).includes("("));
  if (compares && first === second) return !isCalled;
  // A helper's own assertions may turn constants into a real check.
  const isPlain = verbs.length > 1 || /^assert(True|Equal|_eq)?$|^(ok|equal)$/.test(verbs[0] ?? "");
  const isFixed = (words: string[]): boolean =>
    words.every((it) => !isName(it) || CONSTANT.test(it));
  const isUnary = /^(assert|ok|true|assertTrue)$/i.test(verbs.at(-1) ?? "");
  if (isUnary && /^true$/i.test(first))
    return second === undefined || !compares || second[0] === '"';
  return isPlain && !/^(false|0)$/i.test(first) && sides.every(isFixed);
}

export function assertionOf(code: Code, claim: Claim): Assertion {
  const words = code.essence(claim);
  const text = code.written(claim).slice(0, MOST_QUOTED_CHARACTERS);
  const operands = claim.operands.flatMap((operand) => code.essence(operand));
  return { key: words.join(" "), words, operands, text, isLoose: LOOSE.test(words.join("")) };
}
