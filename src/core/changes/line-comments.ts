// Comments on lines of a change: finding the line after an edit, and wording them for the builder.
import { clip, oneLine } from "../text";

const MAX_QUOTE_LENGTH = 200;

/** `line` counts from 1. `quote` is that line as the operator saw it. */
export type LineComment = {
  path: string;
  line: number;
  side: "before" | "after";
  quote: string;
  text: string;
};

/** The nearest line of `now` that has the same text as this line of `then`. */
export function lineNow(then: string, line: number, now: string): number | undefined {
  const lines = now.split("\n");
  if (then === now) return Math.min(Math.max(line, 1), lines.length);
  const quote = then.split("\n")[line - 1];
  if (!quote?.trim()) return undefined;
  const same = lines.flatMap((text, at) => (text === quote ? [at + 1] : []));
  return same.toSorted((a, b) => Math.abs(a - line) - Math.abs(b - line))[0];
}

function commentWords({ path, line, side, quote, text }: LineComment): string {
  const version = side === "before" ? " as it was before your change" : "";
  // Lines move when the work is put on a newer trunk, and the quote still finds the place.
  const reads =
    quote.trim() && `, which reads ${JSON.stringify(clip(quote.trim(), MAX_QUOTE_LENGTH))}`;
  return `${oneLine(path)}:${line}${version}${reads}: ${text.trim()}`;
}

/** Joins the comments in one message, so that they cost only one round. */
export function commentsMessage(comments: readonly LineComment[]): string {
  const points = comments
    .toSorted((a, b) => a.path.localeCompare(b.path) || a.line - b.line)
    .map((comment, at) => `  ${at + 1}. ${commentWords(comment).replaceAll("\n", "\n     ")}`);
  return ["Deal with each of these comments on your change:", ...points].join("\n");
}
