// Has the Markdown library find a file's blocks, as its author meant them and in bounded time.
import type { Root } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import type { PlanFault } from "./plan";

const MAX_LINES = 10_000;
const MAX_INDENT = 40;
const MAX_UNDERLINES = 200;

/** What starts an item: a bullet or a number, or nothing before a bare box or "TODO:". */
export const MARKER =
  /^ *(?:[-*+•◦▪–](?: +|(?=\[[ x]\]))|(?<ordinal>\d{1,9})[.)] +|(?=\[[ x]?\] |[☐☑☒⬜✅]|todo: ))/iu;

/** Words are taken from the source, so nothing inside a line is parsed. An indent is no code. */
const UNUSED = `attention autolink blockQuote characterEscape characterReference codeIndented codeText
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

/** Some shapes cost the library the square of their number, so those are counted first. */
export function blocksOf(lines: string[]): Root | PlanFault {
  if (lines.length > MAX_LINES)
    return { line: MAX_LINES + 1, message: "a plan has 10,000 lines at most" };
  const meant = lines.map(asMeant);
  const underlines = meant.flatMap((line, at) =>
    /^ *(-+|=+)$/.test(line) && meant[at - 1] ? at + 1 : [],
  );
  const extra = underlines[MAX_UNDERLINES];
  if (extra)
    return { line: extra, message: `a plan has ${MAX_UNDERLINES} underlined headings at most` };
  return fromMarkdown(meant.join("\n"), { extensions: [{ disable: { null: UNUSED } }] });
}
