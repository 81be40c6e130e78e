// Has the Markdown library find a file's blocks, as its author meant them and in bounded time.
import type { RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import type { PlanFault } from "./plan";

const MAX_LINES = 10_000;
const MAX_ITEM_LINES = 1000;
const MAX_INDENT = 20;
const PIECE_LINES = 250;

/** An outermost block or item. Its positions count from the line after `offset`. */
export type Block = { node: RootContent; offset: number };

/** What starts an item: a bullet or a number, or nothing before a bare box or "TODO:". */
export const MARKER =
  /^ *(?:[-*+•◦▪–](?: +|(?=\[[ x]\]))|(?<ordinal>\d{1,9})[.)] +|(?=\[[ x]?\] |[☐☑☒⬜✅]|todo: ))/iu;

/** Words are taken from the source, so nothing inside a line is parsed. An indent is no code. */
const UNUSED =
  `attention autolink blockQuote characterEscape characterReference codeIndented codeText
  definition hardBreakEscape htmlText labelEnd labelStartImage labelStartLink`.split(/\s+/);

const RULE = /^ *([-*_])(?: *\1){2,}$/;

/**
 * A line as the library is given it. CommonMark would fold "3." into the text above it, would not
 * nest two spaces under "1.", and would hide a list that follows a tag such as <details>.
 */
function asMeant(line: string): string {
  const indent = " ".repeat(Math.min(Math.max(line.search(/\S/), 0), MAX_INDENT));
  if (RULE.test(line.slice(0, 200))) return indent + (/^ *-+$/.test(line) ? "---" : "***");
  if (MARKER.test(line)) return `${indent}- item${line.includes("-->") ? " -->" : ""}`;
  return indent + line.trimStart().replace(/^<(?!!--)/, "tag");
}

/**
 * The library's time grows with the square of its input for some shapes, so it gets a piece at a
 * time. The last block of a piece may go on, and so starts the next.
 */
export function blocksOf(lines: string[]): Block[] | PlanFault {
  if (lines.length > MAX_LINES)
    return { line: MAX_LINES + 1, message: "a plan has 10,000 lines at most" };
  const meant = lines.map(asMeant);
  const blocks: Block[] = [];
  for (let [offset, size] = [0, PIECE_LINES]; offset < lines.length;) {
    const piece = meant.slice(offset, offset + size).join("\n");
    const { children } = fromMarkdown(piece, { extensions: [{ disable: { null: UNUSED } }] });
    const nodes = children.flatMap<RootContent>((node) =>
      node.type === "list" ? node.children : node,
    );
    const last = offset + size < lines.length ? nodes.pop() : undefined;
    const finished = last?.position ? last.position.start.line - 1 : size;
    if (finished === 0 && last?.type === "listItem" && size >= MAX_ITEM_LINES)
      return { line: offset + 1, message: "an item has 1,000 lines at most" };
    for (const node of nodes) blocks.push({ node, offset });
    offset += finished;
    size = finished === 0 ? size * 4 : PIECE_LINES;
  }
  return blocks;
}
