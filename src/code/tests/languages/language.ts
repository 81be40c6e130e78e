// What each language's reader extracts from a test file, and the assertions that they share.
import { childAt, type SyntaxNode } from "../../source-tree";
import type { Code, Span } from "../code";

/** A test, or a function that tests may call. The span includes its attributes and its tables. */
export type Block = Span & { name: string; isNameComputed?: boolean; body: Span };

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

export type Language = {
  /** The names under which its runners find a file by themselves. */
  collected: RegExp;
  outline(code: Code): Outline;
};

/** A function or a class. `whole` is what declares it, where that is more than its own node. */
export function blockOf(code: Code, node: SyntaxNode, whole = node): Block {
  const body = code.spanOf(childAt(node, "body") ?? node);
  const isBraced = code.text(body.from) === "{" && code.tree.language !== "python";
  const name = childAt(node, "name") ?? childAt(whole, "name") ?? childAt(whole, "left");
  return {
    ...code.spanOf(whole),
    name: code.tree.textOf(name),
    body: isBraced ? code.inside(body.from) : body,
  };
}

/** By convention, a function with such a name asserts. */
export function isAssertingName(code: Code, at: number): boolean {
  const name = code.text(at);
  if (/^_?(assert|expect)([A-Z_]|$)/.test(name)) return true;
  if (!/^_?(verify|check|require)[A-Z_]/.test(name)) return false;
  // The code under test has such names too, but a test does something with what that returns.
  const start = code.joined({ from: at - 2, to: at }) === "self." ? at - 2 : at;
  return code.startsLine(start) && !/^[(,]$/.test(code.text(start - 1));
}

export function claimOfChain(code: Code, at: number): Claim | undefined {
  const { from, to, names, calls } = code.chain(at);
  if (calls.length === 0) return undefined;
  return { from, to, verbs: names, operands: calls.flatMap((call) => code.items(call)) };
}
