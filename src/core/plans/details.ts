// The lines under a task that say more than words do, such as "- after: 2", and its criteria.
import { sizes } from "../capacity/sizing";
import { criteriaOf, criterionFault } from "../contract";
import { clip, oneLine } from "../text";
import type { Row } from "./outline";
import type { PlannedTask } from "./plan";

const MAX_CRITERION_CHARACTERS = 2000;

const DETAIL = /^\**(after|size|workflow|value|criterion|follow|allow|project|read)\**:\** *(.*)$/i;

type Detail = { key: string; value: string };

/** People also write "- Read: the manual", so outside a planner's plan a project is one plain word. */
export function detailOf(row: Row, isPlanners = false): Detail | undefined {
  if (row.kind !== "item" || row.mark !== undefined || row.ordinal !== undefined) return undefined;
  const [, written, value = ""] = DETAIL.exec(row.text) ?? [];
  const key = written?.toLowerCase();
  if (key === undefined) return undefined;
  if (isPlanners || (key !== "project" && key !== "read")) return { key, value };
  const isPlaced = row.parents.length > 0 || written === key;
  const isName = key === "project" || /^[\p{L}\d_.-]+$/u.test(value);
  return isPlaced && isName ? { key, value } : undefined;
}

/** Adds a detail to the task. Returns what is wrong with it, if anything. */
export function addDetail(task: PlannedTask, { key, value }: Detail): string | undefined {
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
  if (key === "project" || key === "read") {
    if (value === "") return "expected a project's name";
    if (key === "read") (task.reads ??= []).push(value);
    else if ((task.project ??= value) !== value) return "a task is filed in one project";
    return undefined;
  }
  if (key === "workflow" || key === "value") task[key] = value;
  else task.patterns.push(value);
  return undefined;
}

/** Criteria for a reviewer. Words that happen to start with "run:" must not become a command. */
export function proseCriteria(texts: string[]): string[] {
  const lines = texts.map((text) => clip(oneLine(text), MAX_CRITERION_CHARACTERS));
  return criteriaOf(lines.filter((line) => line !== "")).map(({ kind, text }) =>
    kind === "prose" ? text : `"${text}"`,
  );
}
