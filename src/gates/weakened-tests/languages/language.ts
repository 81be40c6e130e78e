import { type Code, contains, type Span } from "../code";
import type { Lexicon } from "../tokens";

/** A test, or a function that tests may call. The span takes in its attributes and its tables. */
export type Block = Span & { name: string; body: Span };

export type Claim = Span & {
  /** What it compares, and the names that say how, as `expect` and `toBe` do. */
  operands: Span[];
  verbs: string[];
};

/** Something at `at` that keeps the tests in `over` from running, or from failing. */
export type Mark = { at: number; over: Span; text: string; isConditional: boolean };

export type Outline = {
  tests: Block[];
  /** Suites, classes and modules, whose names tell tests of one name apart. */
  groups: Block[];
  helpers: Block[];
  claims: Claim[];
  skips: Mark[];
  /** Where a test is picked out, so that the others do not run. */
  focuses?: number[];
};

export type Language = Lexicon & {
  files: RegExp;
  /** The names under which its runners find a file by themselves. */
  collected: RegExp;
  /** Its tests may stand in a file of ordinary code. */
  hasInlineTests?: true;
  outline(code: Code, source: string): Outline;
};

/** By custom, a function with such a name fails the test if it does not like what it sees. */
export function isAssertingName(code: Code, at: number): boolean {
  const name = code.text(at);
  if (/^_?(assert|expect)([A-Z_]|$)/.test(name)) return true;
  if (!/^_?(verify|check|require)[A-Z_]/.test(name)) return false;
  // The code under test has such names too, but a test does something with what that returns.
  const start = code.joined({ from: at - 2, to: at }) === "self." ? at - 2 : at;
  return code.startsLine(start) && !/^[(,]$/.test(code.text(start - 1));
}

export const wholeFile = (code: Code): Span => ({ from: 0, to: code.tokens.length });

export function claimOfChain(code: Code, at: number): Claim | undefined {
  const { from, to, names, calls } = code.chain(at);
  if (calls.length === 0) return undefined;
  return { from, to, verbs: names, operands: calls.flatMap((call) => code.items(call)) };
}

/** Whether `at` is a statement of the body itself, under no condition and in no inner function. */
export function isAtTopOf(code: Code, { body }: Block, at: number): boolean {
  return code.seek(body.from, (_, next) => next >= at) === at;
}

function neverTakenAt(code: Code, tests: Block[], at: number): Mark | undefined {
  if (!/^\(?(false|0)[){&]/.test(code.joined({ from: at + 1, to: at + 4 }))) return undefined;
  const branch = code.seek(at + 1, (word) => word === "{" || word === ";");
  const over = tests.findLast(({ body }) => contains(body, at)) ?? {
    from: at,
    to: code.after(branch),
  };
  return { at, over, text: "if false", isConditional: false };
}

function earlyReturnAt(
  code: Code,
  { tests, claims }: Pick<Outline, "tests" | "claims">,
  at: number,
): Mark | undefined {
  const test = tests.findLast(({ body }) => contains(body, at));
  if (test === undefined || !isAtTopOf(code, test, at)) return undefined;
  const end = code.seek(at + 1, (word, next) => word === ";" || code.startsLine(next));
  if (!claims.some(({ from }) => end <= from && from < test.to)) return undefined;
  const isConditional = code.text(at - 1) === ")" && !code.startsLine(at);
  return { at, over: test, text: "an early return", isConditional };
}

/** For languages with braces: a return before the assertions, and a branch that is never taken. */
export function deadEnds(code: Code, outline: Pick<Outline, "tests" | "claims">): Mark[] {
  return code.collect((at, text) => {
    if (text === "if") return neverTakenAt(code, outline.tests, at);
    return text === "return" ? earlyReturnAt(code, outline, at) : undefined;
  });
}
