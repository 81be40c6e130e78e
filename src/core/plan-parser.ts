// Reads a plan from Markdown, as a planner writes it and as people do.
import { criterionFault } from "./criteria";
import type { Plan, PlannedTask } from "./plan";
import { sizes } from "./sizing";
import { clip, oneLine } from "./text";

const MOST_PLAN_TASKS = 100;

type PlanFault = { line: number; message: string };
/** `plain` is the text without the margin that the whole list has, and with spaces for tabs. */
type Row = { line: number; text: string; plain: string; isCode: boolean };

const LIST_ROW = /^ *(?:[-*+]|\d+[.)]) /;

/** Most exact first. A plan's tasks are the rows of the first kind that it has. */
const TASK_ROWS = [
  /^ ?(?:[-*+]|\d+[.)]) +\[(?<tick>[ xX]?)\] +(?<title>.*)$/,
  /^#{2,3} +(?:(?:task|step) +)?\d+[.:)] +(?<title>.*)$/i,
  /^ ?\d+[.)] +(?<title>.*)$/,
  /^## +(?<title>.*)$/,
  /^ ?[-*+] +(?<title>.*)$/,
];

const DETAIL = /^\s*[-*+] +\**(after|size|workflow|value|criterion|follow|allow)\**:\**\s*(.*)$/i;

function rowsOf(markdown: string): Row[] {
  const texts = markdown.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
  let fence: string | undefined;
  const rows = texts.map((text, at): Row => {
    const mark = /^\s*(`{3,}|~{3,})/.exec(text)?.[1];
    const isCode = fence !== undefined || mark !== undefined;
    if (mark && (!fence || mark.startsWith(fence))) fence = fence ? undefined : mark;
    const plain = text.replaceAll("\t", "    ").trimEnd();
    return { line: at + 1, text: text.trimEnd(), plain, isCode };
  });
  const isListed = ({ plain, isCode }: Row): boolean => !isCode && LIST_ROW.test(plain);
  const margin = marginOf(rows.filter(isListed).map(({ plain }) => plain));
  return rows.map((row) => (isListed(row) ? { ...row, plain: row.plain.slice(margin) } : row));
}

function marginOf(texts: string[]): number {
  const indents = texts.filter((text) => text !== "").map((text) => text.search(/\S/));
  return indents.reduce((least, indent) => Math.min(least, indent), Infinity);
}

function prose(rows: string[]): string {
  const margin = marginOf(rows);
  return rows
    .map((row) => row.slice(margin).replace(/^>( |$)/, ""))
    .join("\n")
    .trim();
}

/** Returns what is wrong with the detail, if anything is. */
function addDetail(task: PlannedTask, key: string, value: string): string | undefined {
  if (key === "after") {
    if (!/^(none|(#?\d+[,\s]*)*)$/i.test(value)) return 'expected task numbers, or "none"';
    task.after = [...(task.after ?? []), ...(value.match(/\d+/g) ?? []).map(Number)];
    return undefined;
  }
  if (key === "size") {
    task.size = sizes.find((size) => size === value.toLowerCase());
    return task.size ? undefined : `expected ${sizes.join(" or ")}`;
  }
  if (key === "workflow" || key === "value") task[key] = value;
  else task[key === "allow" ? key : key === "follow" ? "patterns" : "criteria"].push(value);
  if (key === "allow" && !/^[\w-]+:\S/.test(value)) return "expected KIND:NAME";
  return key === "criterion" ? criterionFault(value) : undefined;
}

/** A task written as "3." is number 3, so that deleting another leaves every "after" true. */
function numberOf(text: string, earlier: PlannedTask[]): number {
  const written = Number(/^\D{0,10}?(\d+)[.:)] /.exec(text.replace(/\[.*/, " "))?.[1]);
  const next = earlier.reduce((most, { number }) => Math.max(most, number), 0) + 1;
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

export function parsePlan(markdown: string): { plan: Plan; faults: PlanFault[] } {
  const rows = rowsOf(markdown);
  const taskRow = TASK_ROWS.find((kind) =>
    rows.some(({ plain, isCode }) => !isCode && kind.test(plain)),
  );
  const tasks: PlannedTask[] = [];
  const bodies = new Map<PlannedTask | undefined, string[]>([[undefined, []]]);
  const faults: PlanFault[] = [];
  let [title, phase] = ["", ""];
  let task: PlannedTask | undefined;

  for (const { line, text, plain, isCode } of rows) {
    const [, key, value = ""] = (!isCode && task && DETAIL.exec(plain)) || [];
    const found = isCode || key ? undefined : taskRow?.exec(plain)?.groups;
    const [, level, heading = ""] = (!isCode && /^(#{1,3}) +(.*)$/.exec(text)) || [];
    if (task && key) {
      const fault = addDetail(task, key.toLowerCase(), value.trim());
      if (fault) faults.push({ line, message: `${key}: ${fault}` });
    } else if (found) {
      if (tasks.length === MOST_PLAN_TASKS)
        return {
          plan: { title, intro: "", tasks },
          faults: [{ line, message: `a plan has ${MOST_PLAN_TASKS} tasks at most` }],
        };
      // Steps that are numbered, or have headings, come one after another.
      const own = taskRow === TASK_ROWS[0] || taskRow === TASK_ROWS[4] ? phase : `${phase} ${line}`;
      const place = {
        number: numberOf(plain, tasks),
        line,
        phase: own,
        isTicked: /x/i.test(found.tick ?? ""),
      };
      task = {
        ...place,
        title: oneLine(found.title ?? ""),
        body: "",
        after: null,
        criteria: [],
        patterns: [],
        allow: [],
      };
      tasks.push(task);
      bodies.set(task, []);
    } else if (level === "#" && title === "") title = oneLine(heading);
    else if (level && !(level === "###" && task && rows[task.line - 1]?.text.startsWith("## "))) {
      [phase, task] = [oneLine(heading), undefined];
      bodies.get(task)?.push(text);
    } else bodies.get(task)?.push(text);
  }
  for (const one of tasks) one.body = prose(bodies.get(one) ?? []);
  const intro = prose(bodies.get(undefined) ?? []).replaceAll(/\n{3,}/g, "\n\n");
  return { plan: { title, intro, tasks }, faults: [...faults, ...taskFaults(tasks)] };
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
