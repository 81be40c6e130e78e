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

/** A string that never closes must not match. */
export type Lexicon = { comment: RegExp; string: RegExp; hasTemplates?: true };

const OPENERS: Record<string, string> = { ")": "(", "]": "[", "}": "{" };
const WORD = /[\w$\u0080-\uffff]+|===?|!==?|=>|->|&&|\|\||::|:=|\S/;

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

/** Where the template that opens at `start` ends. What it embeds is code, and may hold another. */
function templateEnd(source: string, start: number, code: RegExp): number {
  const text = /\\[^]|`|\$\{/g;
  const open = ["`"];
  let at = start + 1;
  while (open.length > 0) {
    const pattern = open.at(-1) === "`" ? text : code;
    pattern.lastIndex = at;
    const sign = pattern.exec(source)?.[0];
    if (sign === undefined) return start + 1;
    at = pattern.lastIndex;
    if (sign === "}" || (sign === "`" && pattern === text)) open.pop();
    else if (sign === "{" || sign === "${" || sign === "`") open.push(sign);
  }
  return at;
}

export function tokenize(source: string, { comment, string, hasTemplates }: Lexicon): Token[] {
  const pattern = new RegExp(
    `(?<comment>${comment.source})|(?<string>${string.source})|${WORD.source}`,
    "g",
  );
  const tokens: Token[] = [];
  let [line, lineStart, lineEnd] = [1, 0, source.indexOf("\n")];
  for (let match = pattern.exec(source); match; match = pattern.exec(source)) {
    const { 0: word, index: start, groups } = match;
    if (groups?.comment !== undefined) continue;
    while (lineEnd !== -1 && lineEnd < start)
      [line, lineStart, lineEnd] = [line + 1, lineEnd + 1, source.indexOf("\n", lineEnd + 1)];
    const isTemplate = hasTemplates && word === "`";
    const end = isTemplate ? templateEnd(source, start, pattern) : pattern.lastIndex;
    const text = isTemplate || groups?.string ? contentOf(source.slice(start, end)) : word;
    const isFirstOnLine = lineStart >= (tokens.at(-1)?.end ?? 0);
    tokens.push({ text, start, end, line, column: start - lineStart, isFirstOnLine });
    pattern.lastIndex = end;
  }
  pairBrackets(tokens);
  return tokens;
}
