// Reads a plan from Markdown, as a planner writes it and as people do.
import { sizes } from "../capacity/sizing";
import { clip, oneLine } from "../text";
import { criterionFault } from "../contract";
import type { Plan, PlannedTask } from "./plan";
import { marginOf, type Row, rowsOf } from "./rows";

const MAX_PLAN_TASKS = 100;

type PlanFault = { line: number; message: string };

const CHECKBOX = /^ ?(?:[-*+]|\d+[.)]) +\[(?<tick>\D?)\uFE0F?\]\*?(?: +(?<title>.*))?$/u;
const TICKS = /[x✓✔✅]/iu;

/** A plan's tasks are the rows of the first kind that it has. */
const TASK_ROWS = [
  /^#{2,4} \W*task +\d[\d.]*\b[ :.)–—-]+(?<title>.*)$/i,
  CHECKBOX,
  /^#{2,3} \W*(?:phase|step) +\d[\d.]*\b[ :.)–—-]+(?<title>.*)$/i,
  /^#{2,3} +\d+[.:)] +(?<title>.*)$/,
  /^ ?\d+[.)] +(?<title>.*)$/,
  /^## +(?<title>.*)$/,
  /^ ?[-*+] +(?<title>.*)$/,
];

/** As a planner's tasks are written. Its names for phases must not change what is a task. */
const NUMBERED_CHECKBOX = /^\d+\. \[[ x]\] /i;
/** Such as "3.", "- [ ] 3.", "## Step 3:" and "- [ ] T003". */
const NUMBERED = /^\W*(?:x\]\W*)?(?:(?:(?:task|step|phase) +|t)(\d+)\b|(\d+)[.:)])/i;

const DETAIL = /^\s*[-*+] +\**(after|size|workflow|value|criterion|follow|allow)\**:\**\s*(.*)$/i;

function prose(rows: Row[]): string {
  const margin = marginOf(rows.map(({ text }) => text));
  return rows
    .map(({ text }) => text.slice(margin).replace(/^>( |$)/, ""))
    .join("\n")
    .trim();
}

/** Adds a detail to the task. Returns what is wrong with it, if anything. */
function addDetail(task: PlannedTask, key: string, value: string): string | undefined {
  if (key === "after") {
    if (!/^(none|[#\d,\s]*)$/i.test(value)) return 'expected task numbers, or "none"';
    task.after ??= [];
    for (const number of value.match(/\d+/g) ?? []) task.after.push(Number(number));
    return undefined;
  }
  if (key === "size") {
    task.size = sizes.find((size) => size === value.toLowerCase());
    return task.size ? undefined : `expected ${sizes.join(" or ")}`;
  }
  if (key === "criterion") {
    task.criteria.push(value);
    return criterionFault(value);
  }
  if (key === "allow") {
    task.allow.push(value);
    return /^[\w-]+:\S/.test(value) ? undefined : "expected KIND:NAME";
  }
  if (key === "workflow" || key === "value") task[key] = value;
  else task.patterns.push(value);
  return undefined;
}

/** A task written as "3." is number 3, so that deleting another leaves every "after" true. */
function numberOf({ plain }: Row, earlier: PlannedTask[]): number {
  const [, named, bare] = NUMBERED.exec(plain) ?? [];
  const written = Number(named ?? bare);
  const next = earlier.reduce((max, { number }) => Math.max(max, number), 0) + 1;
  return written > 0 && !earlier.some(({ number }) => number === written) ? written : next;
}

function taskFaults(tasks: PlannedTask[]): PlanFault[] {
  if (tasks.every(({ isTicked }) => isTicked))
    return [{ line: 1, message: 'it has no task to do. Write each as "- [ ] Title"' }];
  return tasks.flatMap(({ line, title, after }, at) => {
    const stray = after?.find(
      (other) => !tasks.slice(0, at).some(({ number }) => number === other),
    );
    if (title === "") return { line, message: "a task needs a title" };
    return stray === undefined
      ? []
      : { line, message: `after: no task above this one is number ${stray}` };
  });
}

/** A task's own row, and the rows that describe it. `heading` is the last one above it. */
type Part = { head: Row; rows: Row[]; heading?: Row };

function partsOf(rows: Row[], heads: Set<Row>): { parts: Part[]; rest: Row[] } {
  const parts: Part[] = [];
  const rest: Row[] = [];
  let [part, heading]: [Part?, Row?] = [];
  for (const row of rows) {
    const isWithin = part !== undefined && part.head.level > 0 && row.level > part.head.level;
    if (heads.has(row) && !isWithin) {
      part = { head: row, rows: [], heading };
      parts.push(part);
      continue;
    }
    if (row.level > 0 && !isWithin) [part, heading] = [undefined, row];
    (part?.rows ?? rest).push(row);
  }
  return { parts, rest };
}

/** A heading is done when all the boxes under it are. */
function isDone({ head, rows }: Part): boolean {
  const boxes = head.level > 0 ? rows : [head];
  const ticks = boxes.flatMap(({ plain }) => CHECKBOX.exec(plain)?.groups?.tick ?? []);
  return ticks.length > 0 && ticks.every((tick) => TICKS.test(tick));
}

function taskOf(
  part: Part,
  kind: RegExp,
  earlier: PlannedTask[],
  faults: PlanFault[],
): PlannedTask {
  const { head, rows, heading } = part;
  const { tick = "", title = "" } = kind.exec(head.plain)?.groups ?? {};
  if (tick.trim() !== "" && !TICKS.test(tick))
    faults.push({
      line: head.line,
      message: `write "[ ]" to file it or "[x]" not to, for "[${tick}]"`,
    });
  // Steps that are numbered, or have headings, come one after another.
  const isStep = head.level > 0 || NUMBERED.test(head.plain);
  const task: PlannedTask = {
    number: numberOf(head, earlier),
    line: head.line,
    title: oneLine(title).replace(/^\*\*(.+?)\*\*/, "$1"),
    phase: headingText(heading),
    stage: isStep ? head.line : (heading?.line ?? 0),
    isTicked: isDone(part),
    body: prose(rows.filter(({ plain }) => !DETAIL.test(plain))),
    after: null,
    criteria: [],
    patterns: [],
    allow: [],
  };
  for (const { plain, line } of rows) {
    const [, key, value = ""] = DETAIL.exec(plain) ?? [];
    const fault = key && addDetail(task, key.toLowerCase(), value.trim());
    if (fault) faults.push({ line, message: `${key}: ${fault}` });
  }
  return task;
}

function headingText(row?: Row): string {
  return oneLine(row?.plain.slice(row.level) ?? "");
}

export function parsePlan(markdown: string): { plan: Plan; faults: PlanFault[] } {
  const { rows, unclosed } = rowsOf(markdown);
  const isPlanners = rows.some(({ plain }) => NUMBERED_CHECKBOX.test(plain));
  const rowsLike = (kind: RegExp): Row[] =>
    rows.filter(
      ({ plain, isCheck }) => (isPlanners || !isCheck) && kind.test(plain) && !DETAIL.test(plain),
    );
  const kind = (!isPlanners && TASK_ROWS.find((one) => rowsLike(one).length > 0)) || CHECKBOX;
  const { parts, rest } = partsOf(rows, new Set(rowsLike(kind)));

  const tasks: PlannedTask[] = [];
  const faults: PlanFault[] = [];
  for (const part of parts.slice(0, MAX_PLAN_TASKS)) tasks.push(taskOf(part, kind, tasks, faults));
  const extra = parts[MAX_PLAN_TASKS]?.head;
  if (extra)
    faults.push({ line: extra.line, message: `a plan has ${MAX_PLAN_TASKS} tasks at most` });
  if (unclosed) faults.push({ line: unclosed, message: "close this block, which hides the rest" });

  const top = rest.find(({ level }) => level === 1);
  const intro = prose(rest.filter((row) => row !== top)).replaceAll(/\n{3,}/g, "\n\n");
  const plan = { title: headingText(top), intro, tasks };
  return { plan, faults: [...faults, ...taskFaults(tasks)] };
}

export function faultWords(faults: PlanFault[]): string {
  return faults
    .slice(0, 10)
    .map(({ line, message }) => `Line ${line}: ${clip(message, 200)}.`)
    .join("\n");
}

export function planFault(markdown: string): string | undefined {
  return faultWords(parsePlan(markdown).faults) || undefined;
}
