// The headings, items and text of a Markdown file in order, each with what surrounds it.
import type { Nodes } from "mdast";
import { oneLine } from "../text";
import { blocksOf, MARKER } from "./blocks";
import type { PlanFault } from "./plan";

export type Row = {
  /** A label is a line that serves as a heading, such as "Done:". */
  kind: "heading" | "label" | "item" | "text";
  line: number;
  /** Its first line, without its hashes, bullet, number or box. */
  text: string;
  /** 0 unless it is a heading or a label. */
  level: number;
  /** What is in an item's box, if it has one. */
  mark?: string;
  /** An item's number, in a numbered list. */
  ordinal?: number;
  /** The items that hold it, outermost first. */
  parents: Row[];
  /** The headings and the label that it stands under, outermost first. A lone title is none. */
  above: Row[];
};

export type Outline = {
  lines: string[];
  /** Code blocks, comments and front matter have no rows. */
  rows: Row[];
  frontMatter: string;
  title?: Row;
  faults: PlanFault[];
};

export const NO_OUTLINE: Outline = { lines: [], rows: [], frontMatter: "", faults: [] };

/** Deeper than any heading. */
const LABEL_LEVEL = 7;
const LABEL = /^(\*\*.*\*\*:?|[\p{L}\d].*:|\p{L}[\p{L}'’ ]{0,20})$/u;
const BOX =
  /^(?:\[(?<mark>\D?| +| ?x ?)\uFE0F?\](?![([:])\\?\*?(?!\*)|(?<sign>[☐☑☒⬜])\uFE0F?) */iu;

function itemOf(source: string): Pick<Row, "text" | "mark" | "ordinal"> {
  const marker = MARKER.exec(source);
  const rest = source.slice(marker?.[0].length ?? source.length);
  const box = BOX.exec(rest);
  const { mark, sign } = box?.groups ?? {};
  const ordinal = marker?.groups?.ordinal;
  return {
    text: oneLine(rest.slice(box?.[0].length ?? 0)),
    mark: sign ? (/[☐⬜]/u.test(sign) ? "" : "x") : mark?.trim(),
    ordinal: ordinal === undefined ? undefined : Number(ordinal),
  };
}

function isClosed(node: Nodes, own: string[]): boolean {
  if (node.type === "html") return own.some((line) => line.includes("-->"));
  const [fence = ""] = /`+|~+/.exec(own[0] ?? "") ?? [];
  const last = own.at(-1)?.trim() ?? "";
  return own.length > 1 && last.startsWith(fence) && /^(`+|~+)$/.test(last);
}

/** The first line after any front matter. */
function frontMatterEnd(lines: string[]): number {
  const [opener, next = ""] = lines.filter((line) => line !== "");
  if (opener !== "---" || !/^[\w-]+:/.test(next)) return 0;
  return lines.indexOf("---", lines.indexOf("---") + 1) + 1;
}

function placeUnderHeadings(rows: Row[], title?: Row): void {
  const isLone = rows.filter(({ level }) => level === 1).length === 1;
  let above: Row[] = [];
  for (const row of rows) {
    if (row.level > 0) above = above.filter(({ level }) => level < row.level);
    row.above = above;
    if (row.level > 0 && !(row === title && isLone)) above = [...above, row];
  }
}

export function outlineOf(text: string): Outline {
  // A word processor's soft breaks. No pattern's "." would match them.
  const lines = text
    .replaceAll(/[\u2028\u2029]/g, " ")
    .split("\n")
    .map((line) => line.trimEnd());
  const start = frontMatterEnd(lines);
  const plain = lines.map((line, at) =>
    at < start ? "" : line.replaceAll("\t", "    ").replaceAll(/\p{Zs}/gu, " "),
  );
  const blocks = blocksOf(plain);
  if (!Array.isArray(blocks)) return { ...NO_OUTLINE, faults: [blocks] };

  const rows: Row[] = [];
  const faults: PlanFault[] = [];
  const addText = (line: number, parents: Row[]): void => {
    const source = plain[line - 1] ?? "";
    const isLabel = LABEL.test(source);
    const kind = isLabel ? ({ kind: "label", level: LABEL_LEVEL } as const) : {};
    const row = { line, text: oneLine(source), parents: source[0] === " " ? parents : [] };
    rows.push({ kind: "text", level: 0, above: [], ...row, ...kind });
  };
  const visit = (node: Nodes, offset: number, parents: Row[]): void => {
    const line = offset + (node.position?.start.line ?? 1);
    const end = offset + (node.position?.end.line ?? 1);
    const source = plain[line - 1] ?? "";
    if (node.type === "list") {
      for (const child of node.children) visit(child, offset, parents);
    } else if (node.type === "listItem") {
      const item: Row = { kind: "item", line, level: 0, parents, above: [], ...itemOf(source) };
      rows.push(item);
      for (const child of node.children) visit(child, offset, [...parents, item]);
    } else if (node.type === "heading" && parents.length === 0 && end <= line + 1) {
      const words = oneLine(source.replace(/^ *#+( |$)/, ""));
      rows.push({ kind: "heading", line, text: words, level: node.depth, parents, above: [] });
    } else if (node.type === "code" || node.type === "html") {
      if (!isClosed(node, plain.slice(line - 1, end)))
        faults.push({ line, message: "close this block, and indent all of it alike" });
    } else {
      for (let at = line; at <= end; at++) if (at !== parents.at(-1)?.line) addText(at, parents);
    }
  };
  for (const { node, offset } of blocks) visit(node, offset, []);

  const title = rows.find(({ level, line }) => level === 1 && plain[line - 1]?.includes("# "));
  placeUnderHeadings(rows, title);
  const frontMatter = lines.slice(lines.indexOf("---") + 1, Math.max(start - 1, 0)).join("\n");
  return { lines, rows, frontMatter, title, faults: faults.slice(0, 1) };
}

/** Lines as a description: without their common indent, and without one level of quotation. */
export function prose(lines: string[]): string {
  const indents = lines.filter((line) => line !== "").map((line) => line.search(/\S/));
  const margin = indents.reduce((least, indent) => Math.min(least, indent), Infinity);
  return lines
    .map((line) => line.slice(margin).replace(/^>( |$)/, ""))
    .join("\n")
    .trim();
}
