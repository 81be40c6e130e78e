// Makes a plan of an outline, once a reader has said which of its rows are tasks.
import { addDetail, detailOf, proseCriteria } from "./details";
import { type Outline, prose, type Row } from "./outline";
import { isDone, leftOutOf, type Part, partsOf } from "./parts";
import { type PlanFault, plannedTask, type PlannedTask } from "./plan";
import type { Reading } from "./reader";
import { isDropped, isFinished, isTick, sectionOf } from "./sections";

export const TASK_HEADING = /^\W*task +\d[\d.]*\b[ :.)–—-]+/i;
export const STEP_HEADING = /^\W*(?:phase|step) +\d[\d.]*\b[ :.)–—-]+/i;
export const NUMBERED_HEADING = /^\d+[.:)] +/;

/** Such as "3.", "Step 3:" and "T003". */
const NUMBERED = /^\W*(?:(?:(?:task|step|phase) +|t)(\d{1,9})\b|(\d{1,9})[.:)])/i;

type Style = {
  /** Its names for phases must not change what is a task. */
  isPlanners?: boolean;
  /** Each task waits for the one before, even if it has no number. */
  isInOrder?: boolean;
  /** What else than a space a box may hold and still be open. Any other mark is a fault. */
  openMarks?: string;
  /** Rows that are named as left out if no task holds them. Open boxes always are. */
  suspects?: Row[];
};

export function headingsLike(rows: Row[], prefix: RegExp, maxLevel = 3): Row[] {
  return rows.filter(({ level, text }) => level > 1 && level <= maxLevel && prefix.test(text));
}

/** The outermost boxes. One under a numbered step is a part of that step. */
export function boxesIn(rows: Row[]): Row[] {
  const holds = ({ mark, ordinal }: Row): boolean => (mark ?? ordinal) !== undefined;
  return rows.filter(({ mark, parents }) => mark !== undefined && !parents.some(holds));
}

function titleOf({ text, level }: Row): string {
  const prefix = [TASK_HEADING, STEP_HEADING, NUMBERED_HEADING].find((one) => one.test(text));
  return (level > 0 && prefix ? text.replace(prefix, "") : text).replace(/^\*\*(.+?)\*\*/, "$1");
}

function writtenNumber({ ordinal, text }: Row): number | undefined {
  const [, named, bare] = NUMBERED.exec(text) ?? [];
  const digits = named ?? bare;
  return ordinal ?? (digits === undefined ? undefined : Number(digits));
}

/** The items under "Acceptance criteria" or the like, each with the lines that it runs on to. */
export function criteriaIn(rows: Row[]): string[] {
  const texts = new Map<Row, string[]>();
  for (const row of rows) {
    const inline = /^\**(?:acceptance(?: criteria)?|done when)\**:\** (.+)/i.exec(row.text)?.[1];
    const parent = row.parents.at(-1);
    if (inline) texts.set(row, [inline]);
    else if (row.kind === "text" && parent) texts.get(parent)?.push(row.text);
    else if (row.kind === "item" && sectionOf(row).meaning === "criteria" && !detailOf(row))
      texts.set(row, [row.text.replace(/^#\d+ /, "")]);
  }
  return proseCriteria([...texts.values()].map((lines) => lines.join(" ")));
}

function standingOf(part: Part, style: Style): Pick<PlannedTask, "isTicked" | "heldBecause"> {
  const isTicked = isDone(part);
  if (isTicked || style.isPlanners) return { isTicked };
  const { head } = part;
  const { meaning, name } = sectionOf(head);
  const isUnderDone = meaning === "done" || head.above.some(isFinished);
  if (isUnderDone && head.mark === undefined) return { isTicked: true };
  if (meaning === "done" || meaning === "dropped")
    return { isTicked, heldBecause: `It stands under "${name}".` };
  if (isDropped(head)) return { isTicked, heldBecause: "It says that it is not to be done." };
  return { isTicked };
}

function taskOf(outline: Outline, part: Part, style: Style, faults: PlanFault[]): PlannedTask {
  const { head, rows, end } = part;
  const { mark = "", line } = head;
  if (mark !== "" && !isTick(mark) && !style.openMarks?.includes(mark))
    faults.push({ line, message: `write "[ ]" to file it or "[x]" not to, for "[${mark}]"` });
  const heading = head.above.findLast(({ kind }) => kind === "heading") ?? outline.title;
  const written = writtenNumber(head);
  // Steps that are numbered, or have headings, come one after another.
  const isStep = style.isInOrder || head.level > 0 || written !== undefined;
  const task = plannedTask({
    number: written ?? 0,
    line,
    title: titleOf(head),
    within: [...head.above, ...head.parents].map(titleOf),
    phase: heading?.text ?? "",
    stage: isStep ? line : (heading?.line ?? 0),
    criteria: style.isPlanners ? [] : criteriaIn(rows),
    ...standingOf(part, style),
  });
  const detailLines = new Set<number>();
  for (const row of rows) {
    const detail = detailOf(row, style.isPlanners);
    if (!detail) continue;
    detailLines.add(row.line);
    const fault = addDetail(task, detail);
    if (fault) faults.push({ line: row.line, message: `${detail.key}: ${fault}` });
  }
  const own = outline.lines.slice(line, end - 1);
  task.body = prose(own.filter((_, at) => !detailLines.has(line + 1 + at)));
  return task;
}

/** A task written as "3." is number 3, so that deleting another leaves every "after" true. */
function settleNumbers(tasks: PlannedTask[], faults: PlanFault[]): void {
  const taken = new Set<number>();
  let highest = 0;
  for (const task of tasks) {
    const { line, after } = task;
    const stray = after?.find((other) => !taken.has(other));
    if (task.title === "") faults.push({ line, message: "a task needs a title" });
    else if (stray !== undefined)
      faults.push({ line, message: `after: no task above this one is number ${stray}` });
    if (task.number === 0 || taken.has(task.number)) task.number = highest + 1;
    taken.add(task.number);
    highest = Math.max(highest, task.number);
  }
}

export function readChecklist(outline: Outline, heads: Row[], style: Style = {}): Reading {
  const faults: PlanFault[] = [];
  const parts = partsOf(outline, heads, style.isPlanners).map((part) => {
    const task = taskOf(outline, part, style, faults);
    return { ...part, task, isTicked: task.isTicked };
  });
  const tasks = parts.map(({ task }) => task);
  settleNumbers(tasks, faults);

  const rest: (string | undefined)[] = [...outline.lines];
  for (const { head, end } of parts) rest.fill(undefined, head.line - 1, end - 1);
  if (outline.title) rest[outline.title.line - 1] = undefined;
  const intro = prose(rest.filter((line) => line !== undefined)).replaceAll(/\n{3,}/g, "\n\n");
  const leftOut = leftOutOf(outline, parts, style.suspects ?? []);
  return { plan: { title: outline.title?.text ?? "", intro, tasks, leftOut }, faults };
}

/** Takes a mark such as "[P]" off each title. Tasks in a row that had it run side by side. */
export function groupParallel(tasks: PlannedTask[], mark: RegExp): void {
  let last: PlannedTask | undefined;
  for (const task of tasks) {
    const isParallel = mark.test(task.title);
    if (isParallel && last?.within.join() === task.within.join()) task.stage = last.stage;
    last = isParallel ? task : undefined;
    task.writtenTitle = task.title;
    task.title = task.title.replace(mark, "").trim() || task.title;
  }
}
