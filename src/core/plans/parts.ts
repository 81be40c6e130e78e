// Divides an outline among the rows that a reader took for tasks, and names what is left over.
import { detailOf } from "./details";
import type { Outline, Row } from "./outline";
import type { LeftOut } from "./plan";
import { isCheck, isFinished, isTick, sectionOf } from "./sections";

/** A task's own row, and the rows that describe it, up to the line before `end`. */
export type Part = { head: Row; rows: Row[]; end: number };

function endsPart({ head }: Part, row: Row, next: Row | undefined, isPlanners: boolean): boolean {
  if (row.kind === "heading") return head.level === 0 || row.level <= head.level;
  if (head.level > 0 || row.parents.includes(head)) return false;
  const isOtherItem = (one?: Row): boolean => one?.kind === "item" && !detailOf(one, isPlanners);
  // In a planner's plan only a box is a task, so a loose bullet is a remark on the one above.
  return !isPlanners && isOtherItem(row.kind === "label" ? next : row);
}

export function partsOf({ rows, lines }: Outline, heads: Row[], isPlanners = false): Part[] {
  const isHead = new Set(heads);
  const parts: Part[] = [];
  let part: Part | undefined;
  for (const [at, row] of rows.entries()) {
    const isInside = part !== undefined && part.head.level > 0 && row.level > part.head.level;
    const isNew = isHead.has(row) && !isInside;
    if (part && (isNew || endsPart(part, row, rows[at + 1], isPlanners))) {
      part.end = row.line;
      part = undefined;
    }
    if (isNew) parts.push((part = { head: row, rows: [], end: lines.length + 1 }));
    else part?.rows.push(row);
  }
  return parts;
}

/** A heading is also done when all the boxes under it are. */
export function isDone({ head, rows }: Part): boolean {
  const boxes = rows.filter(({ mark, parents }) => mark !== undefined && parents.length === 0);
  const areTicked = head.level > 0 && boxes.length > 0 && boxes.every(({ mark }) => isTick(mark));
  return areTicked || isFinished(head);
}

/** A box in a quotation or in a table's cell. */
const STRAY_BOX = /^[>|].*(\[ \]|[☐⬜])/u;
/** A table's row whose status is open. */
const OPEN_CELL =
  /^\|.*\|[^|\p{L}]{0,8}(to.?do|open|pending|planned|not started|in progress)[* ]{0,4}\|/iu;

function isOpenItem(row: Row): boolean {
  return row.mark === undefined
    ? STRAY_BOX.test(row.text) || OPEN_CELL.test(row.text)
    : /^\P{L}?$/u.test(row.mark) && !isFinished(row);
}

function whyLeftOut(row: Row, holder?: Part): string {
  const { meaning, name } = sectionOf(row);
  if (holder) return "It stands under an item that is done.";
  if (isCheck(row)) return `It stands under "${name}", so it is a check and no task.`;
  if (meaning !== undefined && meaning !== "open") return `It stands under "${name}".`;
  if (row.kind === "text" && /^[>|]/.test(row.text)) return "It is in a quotation or a table.";
  if (row.kind === "heading") return "It is a heading, and no task.";
  return "It is not written as the file's tasks are.";
}

/** Every open item that no open task holds, and each of `suspects` likewise. */
export function leftOutOf(
  { rows }: Outline,
  parts: (Part & { isTicked: boolean })[],
  suspects: Row[],
): LeftOut[] {
  const holders = new Map(parts.flatMap((part) => part.rows.map((row) => [row, part] as const)));
  const heads = new Set(parts.map(({ head }) => head));
  const groups = new Set(parts.flatMap(({ head }) => [...head.parents, ...head.above]));
  const isSuspect = new Set(suspects);
  return rows.flatMap((row) => {
    const part = holders.get(row);
    // A table that merely follows an item is a list of its own.
    const isApart = part?.head.level === 0 && !row.parents[0] && OPEN_CELL.test(row.text);
    const holder = isApart ? undefined : part;
    if (heads.has(row) || row.text === "" || holder?.isTicked === false) return [];
    if (!isOpenItem(row) && (holder || groups.has(row) || !isSuspect.has(row))) return [];
    return { line: row.line, text: row.text, because: whyLeftOut(row, holder) };
  });
}
