// What one assertion says, and whether it can fail at all.
import { type Code, isName } from "./code";
import type { Claim } from "./languages/language";

export type Assertion = {
  /** Equal for two that differ only in layout. */
  key: string;
  words: string[];
  /** Its tokens, without those that say how it compares. */
  operands: string[];
  /** Its failure message, which is not among its tokens. */
  message: string[];
  /** As it was written. */
  text: string;
  /** It holds for nearly any value, as "is defined" does. */
  isLoose: boolean;
  /** It needs no expected value, as `assert(x)` and `toThrow()` do not. */
  isBare: boolean;
};

const MAX_QUOTED_CHARACTERS = 400;
const CONSTANT = /^(true|false|null|undefined|True|False|None|nil|not)$/;
const FAILS_IF_REACHED = /fail|fatal|^error|unreachable|assertions/i;
const TAKES_ONE = /^(assert|ok|(assert)?(true|false)|(No)?Error|(Not)?(Nil|Empty|Panics))$/i;
const COMPARES = /equal|^toBe$|^is$|^same$|_eq$|assertIs$/i;
const BARE = /^(assert|ok|(assert)?True|truthy|toThrow(Error)?|toHaveBeenCalled)$/;
const LOOSE = new RegExp(
  [
    /(toBeDefined|toBeTruthy|not\.toBe(Null|Undefined|null|undefined))$/,
    /to(Strict)?Equalexpect\.any\w*$/,
    /(isnot|!=)None$|^assertIsNotNone/,
    /^\w+\.(NotNil|Error(t?err)$)|^if.*==nil$/,
    /\.is_(ok|some)$/,
  ]
    .map(({ source }) => source)
    .join("|"),
);

export function isTautology(code: Code, { operands, verbs }: Claim): boolean {
  const sides = operands.map((operand) => code.normalised(operand));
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

/** The words of its last operand, if that only explains a failure, as in equal(a, b, "not alike"). */
function messageOf(code: Code, { operands, verbs }: Claim): string[] {
  const last = operands.at(-1);
  const needed = verbs.some((verb) => TAKES_ONE.test(verb)) ? 1 : 2;
  const words = last && operands.length > needed ? code.normalised(last) : [];
  const isProse = words.length === 1 && /^"\S+ \S/.test(words[0] ?? "");
  return isProse && verbs[0] !== "expect" ? words : [];
}

export function assertionOf(code: Code, claim: Claim): Assertion {
  const message = messageOf(code, claim);
  const withoutMessage = (all: string[]): string[] => all.slice(0, all.length - message.length);
  const words = withoutMessage(code.normalised(claim));
  const operands = withoutMessage(claim.operands.flatMap((operand) => code.normalised(operand)));
  const text = code.written(claim).slice(0, MAX_QUOTED_CHARACTERS);
  return {
    key: words.join(" "),
    words,
    operands,
    message,
    text,
    isLoose: LOOSE.test(words.join("")),
    isBare: BARE.test(claim.verbs.at(-1) ?? ""),
  };
}
