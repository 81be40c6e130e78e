import { countBelow, type SourceTree, type SyntaxNode } from "../source-tree";
import { type Token, tokensOf } from "./tokens";

/** Indexes of tokens. `to` is past the last. */
export type Span = { from: number; to: number };

const LAYOUT = /^[(),;]$/;
const MAX_TYPE_TOKENS = 400;

export const isName = (text: string): boolean => /^[A-Za-z_$\u0080-\uffff]/.test(text);

export const isLiteral = (text: string): boolean => /^["\d]/.test(text);

export const contains = (span: Span, at: number): boolean => span.from <= at && at < span.to;

/** The leaves of a file's syntax tree, with ways to move among them. */
export class Code {
  readonly tokens: Token[];
  readonly #starts: number[];

  constructor(readonly tree: SourceTree) {
    this.tokens = tokensOf(tree);
    this.#starts = this.tokens.map(({ start }) => start);
  }

  spanOf({ start, end }: SyntaxNode): Span {
    return { from: countBelow(this.#starts, start), to: countBelow(this.#starts, end) };
  }

  /** Empty beyond either end. */
  text(at: number): string {
    return this.tokens[at]?.text ?? "";
  }

  words({ from, to }: Span): string[] {
    return this.tokens.slice(Math.max(from, 0), to).map(({ text }) => text);
  }

  /** Its tokens, without those that a formatter adds and drops. */
  normalised(span: Span): string[] {
    return this.words(span).filter((word) => !LAYOUT.test(word));
  }

  written({ from, to }: Span): string {
    return this.tree.text.slice(this.tokens[from]?.start, this.tokens[to - 1]?.end);
  }

  startsLine(at: number): boolean {
    return this.tokens[at]?.isFirstOnLine === true;
  }

  line(at: number): number {
    return this.tokens[at]?.line ?? 1;
  }

  joined(span: Span): string {
    return this.words(span).join("");
  }

  /** Each result of `read` that is not undefined, trying it at every token. */
  collect<T>(read: (at: number, text: string) => T | undefined): T[] {
    return this.tokens.flatMap(({ text }, at) => read(at, text) ?? []);
  }

  /** The next token, stepping over all that a bracket holds. */
  after(at: number): number {
    return Math.max(at, this.tokens[at]?.partner ?? at) + 1;
  }

  /** The first token from `from` on, at its depth, that `isWanted`. Else where that depth ends. */
  seek(from: number, isWanted: (text: string, at: number) => boolean): number {
    for (let at = from; at < this.tokens.length; at = this.after(at)) {
      if ((this.tokens[at]?.partner ?? at) < at || isWanted(this.text(at), at)) return at;
    }
    return this.tokens.length;
  }

  /** What the bracket at `at` holds. */
  inside(at: number): Span {
    return { from: at + 1, to: this.after(at) - 1 };
  }

  /** The parts of a list, between its commas. */
  items({ from, to }: Span): Span[] {
    const found: Span[] = [];
    for (let at = from; at < to;) {
      const end = this.seek(at, (text, next) => text === "," || next >= to);
      found.push({ from: at, to: end });
      at = end + 1;
    }
    return found;
  }

  /** From a name through all the members and calls that follow it, as in a.b(c).d. */
  chain(from: number): Span & { names: string[]; calls: Span[] } {
    const [names, calls] = [[this.text(from)], [] as Span[]];
    for (let at = from + 1; ;) {
      if (this.text(at) === "." && isName(this.text(at + 1))) {
        names.push(this.text(at + 1));
        at += 2;
      } else if (this.text(at) === "(" && !this.startsLine(at)) {
        calls.push(this.inside(at));
        at = this.after(at);
      } else {
        const call = this.callAfterTypes(at);
        if (call === undefined) return { from, to: at, names, calls };
        at = call;
      }
    }
  }

  private callAfterTypes(from: number): number | undefined {
    if (this.text(from) !== "<") return undefined;
    let depth = 0;
    const end = this.seek(from, (text, at) => {
      depth += Number(text === "<") - Number(text === ">");
      return depth === 0 || at > from + MAX_TYPE_TOKENS;
    });
    return depth === 0 && this.text(end + 1) === "(" ? end + 1 : undefined;
  }
}

export const columnOf = (code: Code, at: number): number => code.tokens[at]?.column ?? 0;

/** Where the indented block under the line that starts at `at` ends. */
export function blockEnd(code: Code, at: number): number {
  return code.seek(
    at + 1,
    (_, next) => code.startsLine(next) && columnOf(code, next) <= columnOf(code, at),
  );
}
