// A plan is Markdown, whether a planner wrote it, the operator edited it, or it was imported.
import { criterionFault } from "./criteria";
import type { Outputs } from "./reports";
import { type Size, sizes } from "./sizing";
import { clip, oneLine } from "./text";

export const MOST_PLAN_TASKS = 100;

export type PlannedTask = {
  /** Its place among the plan's tasks, ticked ones included, from 1. */
  number: number;
  line: number;
  title: string;
  phase: string;
  isTicked: boolean;
  body: string;
  /** Null when the plan does not say: it then follows the phase before its own. */
  after: number[] | null;
  size?: Size;
  workflow?: string;
  value?: string;
  criteria: string[];
  patterns: string[];
  allow: string[];
};

export type Plan = { title: string; intro: string; tasks: PlannedTask[] };
export type PlanFault = { line: number; message: string };

type Row = { line: number; text: string; isCode: boolean };

/** Most exact first. A plan's tasks are the rows of the first kind that it has. */
const TASK_ROWS = [
  /^ ?(?:[-*+]|\d+[.)]) +\[(?<tick>[ xX]?)\] +(?<title>.*)$/,
  /^#{2,3} +(?:(?:task|step) +)?\d+[.:)] +(?<title>.*)$/i,
  /^ ?\d+[.)] +(?<title>.*)$/,
  /^## +(?<title>.*)$/,
  /^ ?[-*+] +(?<title>.*)$/,
];

const DETAIL = /^\s*[-*+] +\**(after|size|workflow|value|criterion|follow|allow)\**:\**\s*(.*)$/i;

/** A description must not pass for a task's details, or open a fence that hides later tasks. */
function quoted(text: string): string[] {
  return text.trim() === ""
    ? []
    : text
        .trim()
        .split(/\r?\n/)
        .map((line) => `> ${line}`.trimEnd());
}

export function planMarkdown({ title, summary, tasks }: Outputs["plan"]): string {
  const rows = tasks.flatMap((task, at) => {
    const detail = (key: string, ...values: string[]): string[] =>
      values.map((value) => `- ${key}: ${oneLine(value)}`);
    const details = [
      ...quoted(task.description),
      ...detail("value", task.value),
      ...detail("after", task.after.join(", ") || "none"),
      ...detail("size", task.size),
      ...detail("follow", ...task.patterns),
      ...detail("allow", ...task.allow),
      ...detail("criterion", ...task.criteria),
    ];
    const heading = task.phase === tasks[at - 1]?.phase ? [] : [`## ${oneLine(task.phase)}`, ""];
    return [
      ...heading,
      `${at + 1}. [ ] ${oneLine(task.title)}`,
      ...details.map((row) => `    ${row}`),
      "",
    ];
  });
  return [`# ${oneLine(title)}`, "", ...quoted(summary), "", ...rows].join("\n");
}

function rowsOf(markdown: string): Row[] {
  let fence: string | undefined;
  return markdown
    .replace(/^\uFEFF/, "")
    .split(/\r\n?|\n/)
    .map((text, at) => {
      const mark = /^\s*(`{3,}|~{3,})/.exec(text)?.[1];
      const isCode = fence !== undefined || mark !== undefined;
      if (mark && (!fence || mark.startsWith(fence))) fence = fence ? undefined : mark;
      return { line: at + 1, text: text.trimEnd(), isCode };
    });
}

function prose(rows: string[]): string {
  const indents = rows.filter((row) => row !== "").map((row) => row.search(/\S/));
  const margin = indents.reduce((least, indent) => Math.min(least, indent), Infinity);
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
    rows.some(({ text, isCode }) => !isCode && kind.test(text)),
  );
  const tasks: PlannedTask[] = [];
  const bodies = new Map<PlannedTask | undefined, string[]>([[undefined, []]]);
  const faults: PlanFault[] = [];
  let [title, phase] = ["", ""];
  let task: PlannedTask | undefined;

  for (const { line, text, isCode } of rows) {
    const [, key, value = ""] = (!isCode && task && DETAIL.exec(text)) || [];
    const found = isCode || key ? undefined : taskRow?.exec(text)?.groups;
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
        number: numberOf(text, tasks),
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

/** The numbers of the tasks that this one waits for. Ticked tasks are done already. */
export function prerequisites({ tasks }: Plan, task: PlannedTask): number[] {
  const earlier = tasks.slice(0, tasks.indexOf(task)).filter(({ isTicked }) => !isTicked);
  const before = earlier.findLast(({ phase }) => phase !== task.phase)?.phase;
  const isNeeded = ({ number, phase }: PlannedTask): boolean =>
    task.after?.includes(number) ?? phase === before;
  return earlier.filter(isNeeded).map(({ number }) => number);
}
