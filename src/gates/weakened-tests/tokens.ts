// Splits source into words, so that layout, comments and the style of quotes make no difference.

export type Token = {
  /** A string's text is its content after one double quote. */
  text: string;
  start: number;
  end: number;
  line: number;
  column: number;
  isFirstOnLine: boolean;
  /** For a bracket, the index of the other of its pair. */
  partner?: number;
};

/** Indexes of tokens. `to` is past the last. */
export type Span = { from: number; to: number };

/** A string that never closes must not match. */
export type Lexicon = { comment: RegExp; string: RegExp };

const OPENERS: Record<string, string> = { ")": "(", "]": "[", "}": "{" };
const LAYOUT = /^[(),;\\]$/;
const MOST_TYPE_TOKENS = 400;

function contentOf(literal: string): string {
  const inside = literal.replace(/^\w*#*("""|'''|["'`])([^]*)\1#*$/, "$2");
  return `"${inside.replaceAll(/\\(?=["'`])/g, "").replaceAll(/\s+/g, " ")}`;
}

function pairBrackets(tokens: Token[]): void {
  const open: number[] = [];
  for (const [at, token] of tokens.entries()) {
    if (token.text.length > 1) continue;
    if ("([{".includes(token.text)) open.push(at);
    // A closer that does not fit is text, as the smiley is in JSX.
    const opener = tokens[open.at(-1) ?? -1];
    if (opener === undefined || opener.text !== OPENERS[token.text]) continue;
    token.partner = open.pop();
    opener.partner = at;
  }
}

export function tokenize(source: string, { comment, string }: Lexicon): Token[] {
  const word = String.raw`[\w$\u0080-\uffff]+|===?|!==?|=>|->|&&|\|\||::|:=|\S`;
  const pattern = new RegExp(
    `(?<comment>${comment.source})|(?<string>${string.source})|${word}`,
    "g",
  );
  const tokens: Token[] = [];
  let [line, lineStart, lineEnd] = [1, 0, source.indexOf("\n")];
  for (const { 0: text, index, groups } of source.matchAll(pattern)) {
    if (groups?.comment !== undefined) continue;
    while (lineEnd !== -1 && lineEnd < index)
      [line, lineStart, lineEnd] = [line + 1, lineEnd + 1, source.indexOf("\n", lineEnd + 1)];
    tokens.push({
      text: groups?.string === undefined ? text : contentOf(text),
      start: index,
      end: index + text.length,
      line,
      column: index - lineStart,
      isFirstOnLine: lineStart >= (tokens.at(-1)?.end ?? 0),
    });
  }
  pairBrackets(tokens);
  return tokens;
}

export const isName = (text: string): boolean => /^[A-Za-z_$\u0080-\uffff]/.test(text);

export const contains = (span: Span, at: number): boolean => span.from <= at && at < span.to;

/** A file's tokens, with ways to move among them. */
export class Code {
  constructor(
    private readonly source: string,
    readonly tokens: Token[],
  ) {}

  /** Empty beyond either end. */
  text(at: number): string {
    return this.tokens[at]?.text ?? "";
  }

  words({ from, to }: Span): string[] {
    return this.tokens.slice(from, to).map(({ text }) => text);
  }

  /** Its words without those that a formatter adds and drops. */
  essence(span: Span): string[] {
    return this.words(span).filter((word) => !LAYOUT.test(word));
  }

  written({ from, to }: Span): string {
    return this.source.slice(this.tokens[from]?.start, this.tokens[to - 1]?.end);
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
      } else if (this.text(at) === "(" && !this.tokens[at]?.isFirstOnLine) {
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
      return depth === 0 || at > from + MOST_TYPE_TOKENS;
    });
    return depth === 0 && this.text(end + 1) === "(" ? end + 1 : undefined;
  }
}
