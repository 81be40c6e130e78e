// A plan as Claude Code's plan mode writes it: its context, its changes, and how to verify them.
import {
  boxesIn,
  criteriaIn,
  headingsLike,
  NUMBERED_HEADING,
  readChecklist,
  STEP_HEADING,
  TASK_HEADING,
} from "../checklist";
import { detailOf } from "../details";
import type { Outline, Row } from "../outline";
import { plannedTask } from "../plan";
import { type PlanReader, type Reading, refused } from "../reader";
import { isCheck, isDescription, meaningOf, namesWork, sectionOf, wordsOf } from "../sections";

const OPENING =
  /^(context|overview|summary|background|problem( statement)?|goals?|objectives?|root cause)$/;
const WORK =
  /^((proposed|recommended|planned|required|code|detailed) )?(changes|implementation|steps|plan|tasks)( (plan|steps|details|required|to make))?$/;
const OTHER =
  /^((recommended|proposed) )?(approach|solution|design|fix)$|^((critical|key) )?files\b/;
const LIST = /^(to ?dos?|tasks|now|next( steps)?)$/;
const TESTING = /^(testing|tests|validation)( \w+)?$/;
const PLAN_TITLE = /^(implementation )?plan ?[:–—-] */i;

/** Such as "`src/cart.ts`" or "2. src/cart.ts (new)". One file's edit cannot land by itself. */
const FILE_TITLE = /^(\d+[.:)] )?[*`[]*[\w@./-]*\w\.[a-z]{1,5}\b/;

function isPlan({ rows, title }: Outline, folders: string[]): boolean {
  if (folders.some((name, at) => name === ".claude" && folders[at + 1] === "plans")) return true;
  const headings = rows.filter(({ kind }) => kind === "heading");
  const has = (words: RegExp): boolean => headings.some((row) => words.test(wordsOf(row)));
  const opens = has(OPENING) || PLAN_TITLE.test(title?.text ?? "");
  const closes = headings.some((row) => meaningOf(row) === "verification");
  const works = has(WORK) || has(OTHER);
  return (opens && works) || (closes && (opens || works));
}

/** The rows of the first kind that the plan has. None if it does not divide into steps. */
function stepsOf(rows: Row[]): Row[] {
  const isInTesting = ({ above }: Row): boolean => above.some((one) => TESTING.test(wordsOf(one)));
  const work = rows.filter(
    (row) => !isDescription(row) && !isInTesting(row) && sectionOf(row).meaning !== "dropped",
  );
  const isInWork = ({ above }: Row): boolean => {
    const heading = above.findLast(({ kind }) => kind === "heading");
    return heading !== undefined && WORK.test(wordsOf(heading));
  };
  const headings = work.filter((row) => row.kind === "heading" && !meaningOf(row));
  const boxes = boxesIn(rows).filter((row) => !isCheck(row));
  const items = work.filter((row) => row.kind === "item" && !row.parents[0] && !detailOf(row));
  const phases = new Set(headingsLike(work, STEP_HEADING, 4));
  // Boxes that stand apart from all of its phases are a list to check them by.
  const isStep = ({ above }: Row): boolean =>
    phases.size === 0 || above.some((one) => phases.has(one) || LIST.test(wordsOf(one)));
  const firm = [
    headingsLike(work, TASK_HEADING, 4),
    boxesIn(work).some(isStep) ? boxes : [],
    [...phases],
  ];
  const numbered = headingsLike(headings, NUMBERED_HEADING);
  const workSections = new Set(numbered.filter(namesWork).map(({ above }) => above.at(-1)));
  const loose = [
    headings.filter(isInWork),
    numbered.filter(({ level, above }) => level === 2 || workSections.has(above.at(-1))),
    items.filter((row) => row.ordinal !== undefined && isInWork(row)),
    items.filter(({ above }) => above.some((one) => LIST.test(wordsOf(one)))),
  ];
  const steps = loose.find((kind) => kind.length > 0) ?? [];
  const areFiles = steps.some(({ text }) => FILE_TITLE.test(text.slice(0, 200)));
  return firm.find((kind) => kind.length > 0) ?? (areFiles ? [] : steps);
}

function asOneTask(outline: Outline): Reading {
  const { title, intro } = readChecklist(outline, []).plan;
  if (title === "") return refused(1, 'it has no steps, so it is one task. Give it a "# Title"');
  const task = plannedTask({
    number: 1,
    line: outline.title?.line ?? 1,
    title: title.replace(PLAN_TITLE, "") || title,
    body: intro,
    criteria: criteriaIn(outline.rows),
  });
  return { plan: { title, intro: "", tasks: [task], leftOut: [] }, faults: [] };
}

export const claudeCode: PlanReader = {
  format: "a Claude Code plan",
  read({ outline, folders }) {
    if (outline.rows.length === 0 || !isPlan(outline, folders)) return undefined;
    const steps = stepsOf(outline.rows);
    if (steps.length === 0) return asOneTask(outline);
    const sections = new Set(steps.map(({ above }) => above.at(-1)));
    // Boxes may be one checklist among sections that hold the rest of the work.
    const areBoxes = steps.some(({ mark }) => mark !== undefined);
    const suspects = outline.rows.filter((row) =>
      row.kind === "heading"
        ? row.level > 1 &&
          !isDescription(row) &&
          (namesWork(row) ||
            (areBoxes && row.level === 2 && !meaningOf(row)) ||
            (row.above[0] && sections.has(row.above.at(-1))))
        : row.kind === "item" && !row.parents[0] && sectionOf(row).meaning === "open",
    );
    return readChecklist(outline, steps, { suspects });
  },
};
