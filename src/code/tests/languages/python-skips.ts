// What keeps a Python test from running, or from failing.
import { grouped } from "../../../core/grouping";
import { blockEnd, type Code, columnOf, contains } from "../code";
import type { Block, Mark, Outline } from "./language";
import { swallowing, wholeFile } from "./skips";

const ALWAYS = /^(skip|xfail|expectedFailure|skipTest|SkipTest)$/;
const SOMETIMES = /^(skipif|skipIf|skipUnless|importorskip)$/;

function skipAt(code: Code, all: Block[], at: number, text: string): Mark | undefined {
  if (!ALWAYS.test(text) && !SOMETIMES.test(text)) return undefined;
  let start = at;
  while (code.text(start - 1) === ".") start -= 2;
  const name = code.joined({ from: start, to: at + 1 });
  const isDecorator = code.text(start - 1) === "@";
  const isRaised = code.text(start - 1) === "raise";
  if (!isDecorator && !isRaised && !/^(pytest\.|unittest\.|mark\.|self\.skipTest)/.test(name))
    return undefined;

  const owner = all.findLast((definition) => contains(definition, at));
  const statement = isRaised ? start - 1 : start;
  const depth = owner ? columnOf(code, owner.body.from) : 0;
  const isOuter = code.startsLine(statement) && columnOf(code, statement) === depth;
  const isAssigned = code.text(start - 1) === "=" || code.text(start - 1) === "[";
  const isForAll = isAssigned && code.words({ from: start - 3, to: start }).includes("pytestmark");
  // A mark that is only given a name skips nothing until it is used.
  if (!owner && isAssigned && !isForAll) return undefined;
  const argument = code.text(at + 1) === "(" ? code.text(at + 2) : ")";
  const hasCondition =
    SOMETIMES.test(text) || (text === "xfail" && !/^(\)|"|reason|strict|raises)/.test(argument));
  const isAlways = (isDecorator || isOuter || isForAll) && (!hasCondition || argument === "True");
  return { at, over: owner ?? wholeFile(code), text: name, isConditional: !isAlways };
}

function deadEndAt(code: Code, tests: Block[], at: number, text: string): Mark | undefined {
  const isNever = text === "if" && /^(False|0):$/.test(code.joined({ from: at + 1, to: at + 3 }));
  const isSwallowed = text === "except" && code.text(at + 1) === "AssertionError";
  if (text !== "return" && !isNever && !isSwallowed) return undefined;
  const over = tests.find((test) => contains(test, at));
  if (isNever)
    return {
      at,
      over: over ?? { from: at, to: blockEnd(code, at) },
      text: "if False",
      isConditional: false,
    };
  if (over === undefined) return undefined;
  if (isSwallowed) return { at, over, text: "except AssertionError", isConditional: true };
  const isItsIf = (word: string, next: number): boolean =>
    word === "if" && code.startsLine(next) && code.seek(next, (sign) => sign === ":") === at - 1;
  const start = Math.min(
    at,
    code.seek(over.body.from, (word, next) => next >= at || isItsIf(word, next)),
  );
  const isOuter = columnOf(code, start) === columnOf(code, over.body.from);
  const cutsOff = isOuter && code.seek(at + 1, (_, next) => code.startsLine(next)) < over.to;
  return cutsOff ? { at, over, text: "an early return", isConditional: start < at } : undefined;
}

function catchAllAt(
  code: Code,
  parts: Pick<Outline, "tests" | "claims">,
  at: number,
): Mark | undefined {
  if (code.text(at) !== "try") return undefined;
  const from = blockEnd(code, at);
  if (!/^except(:|(Base)?Exception)$/.test(code.joined({ from, to: from + 2 }))) return undefined;
  return swallowing(code, parts, { from: at, to: from }, { from, to: blockEnd(code, from) });
}

/** Of two definitions of one name, Python keeps the later. */
function shadowed(code: Code, tests: Block[], groups: Block[]): Mark[] {
  const scopeOf = ({ from, name }: Block): string =>
    [groups.findLast((group) => contains(group, from))?.from, columnOf(code, from), name].join();
  const hidden = [...grouped(tests, scopeOf).values()].flatMap((same) => same.slice(0, -1));
  const text = "a later test of the same name";
  return hidden.map((over) => ({ at: over.from, over, text, isConditional: true }));
}

function optOutAt(code: Code, groups: Block[], at: number, text: string): Mark | undefined {
  const isOptOut = text === "__test__" && code.text(at + 2) === "False" && code.startsLine(at);
  if (!isOptOut) return undefined;
  const over = groups.findLast((group) => contains(group, at)) ?? wholeFile(code);
  return { at, over, text: "__test__ = False", isConditional: true };
}

/** pytest finds a class by its name, and unittest by what it extends. */
function unfoundClass(code: Code, group: Block): Mark[] {
  const extendsNothing = code.text(group.body.from - 2) === group.name;
  const text = "a class name that runners pass over";
  return extendsNothing && !group.name.startsWith("Test")
    ? [{ at: group.from, over: group, text, isConditional: true }]
    : [];
}

/** `all` has every function and class of the file, in order. */
export function skipsIn(
  code: Code,
  all: Block[],
  parts: Pick<Outline, "tests" | "groups" | "claims">,
): Mark[] {
  const { tests, groups } = parts;
  return [
    ...code.collect(
      (at, text) =>
        skipAt(code, all, at, text) ??
        deadEndAt(code, tests, at, text) ??
        catchAllAt(code, parts, at) ??
        optOutAt(code, groups, at, text),
    ),
    ...shadowed(code, tests, groups),
    ...groups.flatMap((group) => unfoundClass(code, group)),
  ];
}
