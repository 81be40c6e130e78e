// A list at the end of a Markdown text, under a heading that names it.

export const CRITERIA = "Acceptance criteria";

const ITEM = /^(?:[-*+]|\d+[.)])(?:\s+(?:\[[ x]\]\s+)?(.*))?$/i;

/** An empty list gets a bare bullet, to type after. */
export function listSection(heading: string, items: readonly string[]): string {
  const lines = items.length > 0 ? items.map((item) => `- ${item}`) : ["- "];
  return `## ${heading}\n\n${lines.join("\n")}`;
}

/** With anything but one-line items under the heading, the list is undefined and `rest` is all. */
export function takeList(text: string, heading: string): { rest: string; items?: string[] } {
  const lines = text.split(/\r?\n/);
  const isHeading = (line: string): boolean =>
    /^#+\s+(.*?):?\s*$/.exec(line)?.[1]?.toLowerCase() === heading.toLowerCase();
  const at = lines.findLastIndex(isHeading);
  const below = lines.slice(at + 1).filter((line) => line.trim() !== "");
  const items = below.map((line) => ITEM.exec(line.trimEnd()));
  if (at < 0 || items.includes(null)) return { rest: text.trim() };
  return {
    rest: lines.slice(0, at).join("\n").trim(),
    items: items.flatMap((item) => item?.[1] || []),
  };
}
