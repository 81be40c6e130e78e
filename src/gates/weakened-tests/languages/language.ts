// What each language's reader extracts from a test file.
import type { Code, Span } from "../code";
import type { Lexicon } from "../tokens";

/** A test, or a function that tests may call. The span includes its attributes and its tables. */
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
