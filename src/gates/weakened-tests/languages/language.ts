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

const PASSES_ON = /^(throw|raise|done|next|rej\w*|fail\w*|push|append|=)$/;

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

/** Where the `if` starts whose braces hold only the `return` at `at`. Else `at` itself. */
function guardOf(code: Code, owner: Block, at: number): number {
  const brace = at - 1;
  if (code.text(brace) !== "{" || code.essence(code.inside(brace)).length > 1) return at;
  const isItsIf = (word: string, next: number): boolean =>
    word === "if" && code.seek(next, (sign) => sign === "{") === brace;
  const start = code.seek(owner.body.from, isItsIf);
  return start < brace ? start : at;
}

type Parts = Pick<Outline, "tests" | "claims"> & { suites?: Block[] };

function earlyReturnAt(code: Code, parts: Parts, at: number): Mark | undefined {
  const { tests, claims, suites = [] } = parts;
  const holdsIt = ({ body }: Block): boolean => contains(body, at);
  const test = tests.findLast(holdsIt);
  const owner = test ?? suites.findLast(holdsIt);
  if (owner === undefined) return undefined;
  const start = guardOf(code, owner, at);
  // In `if !assert.NoError(t, err) { return }`, the test has already failed.
  const hasFailed = claims.some(({ from }) => start <= from && from < at);
  if (hasFailed || !isAtTopOf(code, owner, start)) return undefined;
  const end = code.seek(at + 1, (word, next) => word === ";" || code.startsLine(next));
  if (!claims.some(({ from }) => end <= from && from < owner.to)) return undefined;
  const isConditional = start < at || (code.text(at - 1) === ")" && !code.startsLine(at));
  return { at, over: test ?? { from: end, to: owner.to }, text: "an early return", isConditional };
}

/** For languages with braces: a return before the assertions, and a branch that is never taken. */
export function deadEnds(code: Code, parts: Parts): Mark[] {
  return code.collect((at, text) => {
    if (text === "if") return neverTakenAt(code, parts.tests, at);
    return text === "return" ? earlyReturnAt(code, parts, at) : undefined;
  });
}

/** A handler that neither asserts nor passes the error on hides a failure in what was `tried`. */
export function swallowing(
  code: Code,
  { tests, claims }: Parts,
  tried: Span,
  handler: Span,
): Mark | undefined {
  const asserts = (span: Span): boolean => claims.some(({ from }) => contains(span, from));
  const passesItOn = code.words(handler).some((word) => PASSES_ON.test(word));
  const over = tests.findLast((test) => contains(test, tried.from));
  if (!over || !asserts(tried) || asserts(handler) || passesItOn) return undefined;
  return { at: handler.from, over, text: "a handler that hides its failure", isConditional: true };
}
