// The leaves of a syntax tree, so that layout, comments and the style of quotes make no difference.
import { isComment, isString, type SourceTree, type SyntaxNode } from "../source-tree";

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

const OPENERS: Record<string, string> = { ")": "(", "]": "[", "}": "{" };

export function contentOf(literal: string): string {
  const inside = literal.replace(/^\w*#*("""|'''|["'`])([^]*)\1#*$/, "$2");
  return `"${inside.replaceAll(/\\(?=["'`])/g, "").replaceAll(/\s+/g, " ")}`;
}

const isText = (node: SyntaxNode): boolean =>
  isString(node) || /^(regex|jsx_text)$/.test(node.type);

export function tokensOf(tree: SourceTree): Token[] {
  const tokens: Token[] = [];
  const open: number[] = [];
  let readTo = 0;
  for (const node of tree.nodes) {
    const { start, end, children } = node;
    if (start < readTo || (children.length > 0 && !isText(node) && !isComment(node))) continue;
    readTo = end;
    const written = tree.textOf(node).trim();
    if (written === "" || isComment(node)) continue;
    const [line, column] = [tree.lineAt(start), tree.columnAt(start)];
    const isContinued = tree.language === "python" && tree.text[start - column - 2] === "\\";
    const isFirstOnLine = start - column >= (tokens.at(-1)?.end ?? 0) && !isContinued;
    const text = isText(node) ? contentOf(written) : written;
    const token: Token = { text, start, end, line, column, isFirstOnLine };
    const opener = tokens[open.at(-1) ?? -1];
    if (/^[([{]$/.test(text)) open.push(tokens.length);
    else if (opener && opener.text === OPENERS[text])
      [token.partner, opener.partner] = [open.pop(), tokens.length];
    tokens.push(token);
  }
  return tokens;
}
