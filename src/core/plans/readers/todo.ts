// A list as people keep one by hand: boxes, bullets, numbered steps or headings.
import {
  boxesIn,
  headingsLike,
  NUMBERED_HEADING,
  readChecklist,
  STEP_HEADING,
  TASK_HEADING,
} from "../checklist";
import { detailOf } from "../details";
import type { Outline, Row } from "../outline";
import { partsOf } from "../parts";
import { type PlanReader, refused } from "../reader";
import { isCheck, isDescription, isFinished, meaningOf, namesWork, sectionOf } from "../sections";

const AMBIGUOUS =
  'the tasks could be headings such as this, or the items under them. Write each task as "- [ ] Title"';

const SECTION_NAME = /^\S{1,30}( \S{1,30})?:\**$/;

function isTitledList({ title }: Outline): boolean {
  return /\b(to.?dos?|backlog|tasks)\b/i.test(title?.text ?? "");
}

/** The outermost items. One that only names a section, as "- Done" or "- API:", gives way to its own. */
function itemsIn(rows: Row[]): Row[] {
  const holders = new Set(rows.flatMap(({ kind, parents }) => (kind === "item" ? parents : [])));
  const isName = (row: Row): boolean =>
    (row.mark ?? row.ordinal) === undefined && SECTION_NAME.test(row.text) && !namesWork(row);
  const isSection = (row: Row): boolean =>
    holders.has(row) && (meaningOf(row) !== undefined || isName(row));
  return rows.filter(
    (row) =>
      row.kind === "item" && !detailOf(row) && !isSection(row) && row.parents.every(isSection),
  );
}

/** The "##" headings, but that one such as "To do" or "Done" gives way to those under it. */
function topicsIn(rows: Row[]): Row[] {
  return rows.filter((row) => {
    const holders = row.above.filter(({ level }) => level > 1);
    const isPlaced = row.level === 2 || (row.level === 3 && holders.every(meaningOf));
    return isPlaced && !meaningOf(row) && !isDescription(row);
  });
}

/** Headings are either the tasks or only sort them. Gives one that is at fault if it cannot tell. */
function headingsOrBullets(outline: Outline, items: Row[]): Row[] | Row {
  const topics = partsOf(outline, topicsIn(outline.rows));
  const heads = topics.map(({ head }) => head);
  const isItem = new Set(items);
  const listed = topics.filter(({ rows }) => rows.some((row) => isItem.has(row)));
  const hasDetails = topics.some(({ rows }) => rows.some((row) => detailOf(row)));
  if (heads.length > 0 && (hasDetails || heads.every(namesWork))) return heads;

  const isSorted = items.some(({ above }) => above.slice(-1).map(meaningOf).includes("open"));
  const isList = isSorted || isTitledList(outline);
  // A document that opens with its "Goal" or "Context" goes on to topics, which need not be work.
  const opening = outline.rows.find(({ level }) => level === 2);
  const isDocument = !isList && opening !== undefined && meaningOf(opening) === "notes";
  if (isDocument && heads[0]) return heads[0];
  if (listed.length === 0) return heads.length === 0 || isSorted ? items : heads;
  const unclear = (isList ? listed : topics).find(({ head, rows }) => {
    const first = rows.find(({ level }) => level === 0);
    return namesWork(head) || (!isList && first !== undefined && first.kind !== "item");
  });
  return unclear?.head ?? items;
}

/** The rows of the first kind that the file has. */
function tasksIn(outline: Outline): Row[] | Row {
  const rows = outline.rows.filter((row) => !isCheck(row));
  const items = itemsIn(rows).filter((row) => !isDescription(row));
  const isLive = (row: Row): boolean =>
    !isFinished(row) && !["done", "dropped"].includes(sectionOf(row).meaning ?? "");
  // Under a plain "Verification" a box is a step of the work, unless the work itself has no boxes.
  const allBoxes = boxesIn(outline.rows).filter((row) => sectionOf(row).meaning !== "criteria");
  const isOnlyChecks = allBoxes.every(isCheck) && items.length + topicsIn(rows).length > 0;
  const boxes = isOnlyChecks ? [] : allBoxes;
  const steps = items.filter((row) => row.ordinal !== undefined && isLive(row));
  const isBeside = (row: Row): boolean =>
    row.ordinal !== undefined || sectionOf(row).meaning !== undefined;
  const tasks = headingsLike(rows, TASK_HEADING, 4);
  const phases = [STEP_HEADING, NUMBERED_HEADING].map((prefix) => headingsLike(rows, prefix));

  if (boxes.some(({ ordinal }) => ordinal !== undefined)) return boxes;
  if (tasks.length > 0) return tasks;
  if (boxes.some(isLive)) return boxes;
  // Some people give a box only to what is done. Elsewhere, bullets are remarks on finished work.
  const boxed = new Set(boxes.map(({ above }) => above.at(-1)));
  const groups = new Set(boxes.flatMap(({ parents }) => parents));
  const isOpen = (row: Row): boolean =>
    isLive(row) &&
    !groups.has(row) &&
    (boxed.has(row.above.at(-1)) || sectionOf(row).meaning === "open");
  if (boxes.length > 0)
    return items.some(isOpen) ? items.filter((row) => isOpen(row) || !isLive(row)) : boxes;
  const headings = phases.find((kind) => kind.length > 0);
  if (headings) return headings;
  if (steps.length === 0) return headingsOrBullets(outline, items);
  // Among other sections, a numbered list is as likely to explain as to ask.
  const holders = new Set(steps.flatMap(({ above }) => above));
  const others = rows.filter(
    (row) => row.level === 2 && !holders.has(row) && (meaningOf(row) ?? "notes") === "notes",
  );
  const isAsked =
    isTitledList(outline) ||
    steps.some((row) => row.above.length === 0 || sectionOf(row).meaning === "open");
  return (isAsked ? undefined : others[1]) ?? items.filter(isBeside);
}

/** An empty bullet or box is kept for the next thought, and is no task. */
function withoutBlanks(outline: Outline, heads: Row[]): Row[] {
  const parts = partsOf(outline, heads);
  const blanks = new Set(
    parts.filter(({ head, rows }) => head.text === "" && rows.length === 0).map(({ head }) => head),
  );
  return heads.filter((head) => !blanks.has(head));
}

export const todo: PlanReader = {
  format: "a to-do list",
  read({ outline, records }) {
    if (records.length > 0) return undefined;
    const heads = tasksIn(outline);
    if (!Array.isArray(heads)) return refused(heads.line, AMBIGUOUS);
    const { rows } = outline;
    const lines = rows.filter(
      (row) =>
        ["text", "label"].includes(row.kind) &&
        /^\p{Lu}/u.test(row.text) &&
        !row.parents[0] &&
        namesWork(row),
    );
    const suspects = [...itemsIn(rows), ...topicsIn(rows), ...lines];
    return readChecklist(outline, withoutBlanks(outline, heads), { suspects });
  },
};
