// Whether one type can replace another, judged from their text.
import { ANY, type Type } from "./outline";

/** Types that cannot be an alias or have a subtype. */
const PLAIN =
  /^(string|number|boolean|bigint|symbol|null|undefined|void|true|false|str|int|float|bytes|bool|None|list|dict|set|tuple|Promise)\b|^["\d]/;
const NOTHING = /^(void|undefined|None|never)$/;
const LITERALS: [RegExp, string][] = [
  [/^"|^Literal\[/, "string"],
  [/^Literal\[/, "str"],
  [/^\d/, "number"],
  [/^(true|false)$/, "boolean"],
  [/^int$/, "float"],
  [/^integer$/, "number"],
];

const headOf = (text: string): string => text.replace(/[[<].*/s, "");
const hasAny = (text: string): boolean => /\b_\b/.test(text);

const withoutAny = (text: string): string => text.replaceAll(/<_(,_)*>/g, "");

function isCovered(one: string, wider: Type): boolean {
  if (wider.includes(one) || wider.includes(ANY) || one === ANY) return true;
  // A type that gains parameters gives them defaults, or its other users would not compile.
  if (wider.some((other) => withoutAny(other) === withoutAny(one))) return true;
  return LITERALS.some(([pattern, kind]) => pattern.test(one) && wider.includes(kind));
}

/** `list[A]` and `list[B]` may be the same. `list[A]` and `str` are not. */
function plainlyDiffer(one: string, other: string): boolean {
  const isAwaited = (text: string): boolean => /Promise|Thenable|Awaitable/.test(text);
  if (isAwaited(one) !== isAwaited(other)) return [one, other].map(headOf).includes("Promise");
  const isList = (text: string): boolean => text.endsWith("[]");
  if (isList(one) !== isList(other)) return PLAIN.test(isList(one) ? other : one);

  const wordsOf = (text: string): string[] => text.match(/"[^"]*"|\w+/g) ?? [];
  const isAllPlain = [one, other].flatMap(wordsOf).every((word) => PLAIN.test(word));
  if (headOf(one) !== headOf(other)) return PLAIN.test(one) && PLAIN.test(other);
  return isAllPlain && wordsOf(one).length === wordsOf(other).length;
}

function mayShareHead(one: string, other: string): boolean {
  return headOf(one) === headOf(other) || hasAny(`${headOf(one)} ${headOf(other)}`);
}

type Fit = "fits" | "unsure" | "breaks";

/** With `isExact`, as in a compiled language or a schema, another text is another type. */
export function fitOf(narrow: Type, wide: Type, isExact: boolean): Fit {
  const lost = narrow.filter((one) => !isCovered(one, wide));
  if (lost.length === 0) return "fits";
  const mayBeFilledIn = (one: string): boolean =>
    wide.some((other) => mayShareHead(one, other) && hasAny(`${one} ${other}`));
  if (isExact) return lost.every(mayBeFilledIn) ? "unsure" : "breaks";
  const isPlain = lost.some((one) => wide.every((other) => plainlyDiffer(one, other)));
  return isPlain ? "breaks" : "unsure";
}

/** No caller uses a result that was nothing. */
export function resultFitOf(before: Type, after: Type, isExact: boolean): Fit {
  if (before.every((one) => NOTHING.test(one))) return "fits";
  if (before.join() === "()" && after.join() !== "()") return "unsure";
  return fitOf(after, before, isExact);
}
