// pytest and unittest.
import { type Code, contains, type Span } from "../code";
import {
  type Block,
  type Claim,
  claimOfChain,
  isAssertingName,
  type Language,
  type Mark,
  wholeFile,
} from "./language";

type Definition = Block & { isClass: boolean };

const ALWAYS = /^(skip|xfail|expectedFailure|skipTest|SkipTest)$/;
const SOMETIMES = /^(skipif|skipIf|skipUnless|importorskip)$/;

const columnOf = (code: Code, at: number): number => code.tokens[at]?.column ?? 0;

/** Where the indented block under the line that starts at `at` ends. */
function blockEnd(code: Code, at: number): number {
  return code.seek(
    at + 1,
    (_, next) => code.startsLine(next) && columnOf(code, next) <= columnOf(code, at),
  );
}

function definitions(code: Code): Definition[] {
  const found: Definition[] = [];
  let decorated: number | undefined;
  for (
    let at = 0;
    at < code.tokens.length;
    at = code.seek(at + 1, (_, next) => code.startsLine(next))
  ) {
    const keyword = code.text(at) === "async" ? at + 1 : at;
    if (/^(def|class)$/.test(code.text(keyword))) {
      const colon = code.seek(keyword, (text) => text === ":");
      const to = blockEnd(code, at);
      const [name, isClass] = [code.text(keyword + 1), code.text(keyword) === "class"];
      found.push({ from: decorated ?? at, to, name, body: { from: colon + 1, to }, isClass });
    }
    decorated = code.text(at) === "@" ? (decorated ?? at) : undefined;
    // A line may start with a bracket, and what it holds is no statement.
    at = code.after(at) - 1;
  }
  return found;
}

function operandsOf(code: Code, condition: Span): Span[] {
  const isWrapped =
    code.text(condition.from) === "(" && code.after(condition.from) === condition.to;
  const { from, to } = isWrapped ? code.inside(condition.from) : condition;
  const sign = code.seek(from, (text, at) => text === "==" || text === "is" || at >= to);
  return sign < to
    ? [
        { from, to: sign },
        { from: sign + 1, to },
      ]
    : [{ from, to }];
}

function claimAt(code: Code, at: number, text: string): Claim | undefined {
  if (text === "assert") {
    const isEnd = (word: string, next: number): boolean => word === "," || code.startsLine(next);
    const to = code.seek(at + 1, isEnd);
    return { from: at, to, verbs: [text], operands: operandsOf(code, { from: at + 1, to }) };
  }
  const asserts = isAssertingName(code, at) || /^(raises|warns|deprecated_call|fail)$/.test(text);
  const isCall = code.text(at - 1) !== "def" && code.text(at + 1) === "(";
  return asserts && isCall ? claimOfChain(code, at) : undefined;
}

function skipAt(code: Code, all: Definition[], at: number, text: string): Mark | undefined {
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
  const isOuter = columnOf(code, at) === columnOf(code, over.body.from);
  const cutsOff = isOuter && code.seek(at + 1, (_, next) => code.startsLine(next)) < over.to;
  return cutsOff ? { at, over, text: "an early return", isConditional: false } : undefined;
}

/** pytest finds a class by its name, and unittest by what it extends. */
function unfoundClass(code: Code, group: Definition): Mark[] {
  const extendsNothing = code.text(group.body.from - 2) === group.name;
  const text = "a class name that runners pass over";
  return extendsNothing && !group.name.startsWith("Test")
    ? [{ at: group.from, over: group, text, isConditional: true }]
    : [];
}

export const python: Language = {
  files: /\.py$/i,
  collected: /(^|\/)test[^/]*$|_test\.py$/,
  comment: /#.*/,
  string:
    /(?:\b[rbufRBUF]{1,2})?(?:"""(?:\\[^]|[^\\])*?"""|'''(?:\\[^]|[^\\])*?'''|"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*')/,
  outline(code) {
    const all = definitions(code);
    const isTest = (definition: Definition): boolean => {
      if (definition.isClass || !definition.name.startsWith("test")) return false;
      const head = code.words({ from: definition.from, to: definition.body.from });
      const outer = all.findLast(({ body }) => contains(body, definition.from));
      return !head.includes("fixture") && (outer === undefined || outer.isClass);
    };
    const tests = all.filter(isTest);
    const groups = all.filter(({ isClass }) => isClass);
    return {
      tests,
      groups,
      helpers: all.filter((definition) => !definition.isClass && !tests.includes(definition)),
      claims: code.collect((at, text) => claimAt(code, at, text)),
      skips: [
        ...code.collect(
          (at, text) => skipAt(code, all, at, text) ?? deadEndAt(code, tests, at, text),
        ),
        ...groups.flatMap((group) => unfoundClass(code, group)),
      ],
    };
  },
};
