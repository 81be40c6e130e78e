// The ways to keep a test from running, or from failing, that the languages share.
import { type Code, contains, type Span } from "../code";
import type { Block, Mark, Outline } from "./language";

const PASSES_ON = /^(throw|raise|done|next|rej\w*|fail\w*|push|append|=)$/;

export const wholeFile = (code: Code): Span => ({ from: 0, to: code.tokens.length });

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
  if (code.text(brace) !== "{" || code.normalised(code.inside(brace)).length > 1) return at;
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
