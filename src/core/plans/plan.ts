// A plan, whether a planner wrote it, the operator edited it, or it was imported.
import * as z from "zod";
import { type Size, sizes } from "../capacity/sizing";
import { oneLine } from "../text";

/** Filed at once. */
export const MAX_PLAN_TASKS = 100;

/** In a list from which the operator may choose. */
export const MAX_OPEN_ITEMS = 2000;

export const TOO_MANY_ITEMS = "a list has 2,000 open items at most";

export type PlannedTask = {
  /** As the plan writes it, or else the next after those above it, ticked ones included. */
  number: number;
  line: number;
  title: string;
  /** What the tool that wrote the file calls it. */
  id?: string;
  /** The title with all of its marks, if `title` has lost some. Earlier versions filed it so. */
  writtenTitle?: string;
  /** The titles of the items and headings that hold it. Earlier versions may have filed one whole. */
  within: string[];
  /** The heading above it. */
  phase: string;
  /** Shared by the tasks that can run side by side. Two headings may have the same words. */
  stage: number;
  isTicked: boolean;
  /** Why it is filed only if the operator chooses it, although it is not done. */
  heldBecause?: string;
  body: string;
  /** Null when the plan does not say: it then follows the stage before its own. */
  after: number[] | null;
  /** The ids of what else it waits for, which the file does not hold above it. */
  afterIds?: string[];
  size?: Size;
  workflow?: string;
  /** Another project, in which it is filed. */
  project?: string;
  /** Other projects that it may read. */
  reads?: string[];
  value?: string;
  criteria: string[];
  patterns: string[];
  allow: string[];
};

export type LeftOut = { line: number; text: string; because: string };

export type Plan = {
  title: string;
  intro: string;
  tasks: PlannedTask[];
  /** What looks like an open item, and is neither a task nor part of an open one. */
  leftOut: LeftOut[];
  /** Names the list, if its tool counts from 1 in each. Otherwise an id is unique in a project. */
  numbering?: string;
};

export type PlanFault = { line: number; message: string };

export function plannedTask(
  own: Pick<PlannedTask, "number" | "line" | "title"> & Partial<PlannedTask>,
): PlannedTask {
  const lists = { within: [], criteria: [], patterns: [], allow: [] };
  return { phase: "", stage: 0, isTicked: false, body: "", after: null, ...lists, ...own };
}

/** It is filed unless the operator says otherwise. */
export function isWanted({ isTicked, heldBecause }: PlannedTask): boolean {
  return !isTicked && heldBecause === undefined;
}

/** What a planner returns. */
export const planSchema = z.object({
  summary: z.string(),
  title: z.string(),
  tasks: z.array(
    z.object({
      title: z.string(),
      phase: z.string(),
      /** What a user gains from it. */
      value: z.string(),
      description: z.string(),
      /** Earlier tasks of the plan, counted from 1. */
      after: z.array(z.number()),
      size: z.enum(sizes),
      criteria: z.array(z.string()),
      /** Existing code to follow. */
      patterns: z.array(z.string()),
      /** The boundaries that it may cross, as KIND:NAME. */
      allow: z.array(z.string()),
    }),
  ),
});

/** A description must not pass for a task's details, or open a fence that hides later tasks. */
function quoted(text: string): string[] {
  return text.trim() === ""
    ? []
    : text
        .trim()
        .split(/\r\n?|\n/)
        .map((line) => `> ${line}`.trimEnd());
}

export function planMarkdown({ title, summary, tasks }: z.infer<typeof planSchema>): string {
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
    const phase = oneLine(task.phase);
    const heading = phase === "" || task.phase === tasks[at - 1]?.phase ? [] : [`## ${phase}`, ""];
    return [
      ...heading,
      `${at + 1}. [ ] ${oneLine(task.title)}`,
      ...details.map((row) => `    ${row}`),
      "",
    ];
  });
  return [`# ${oneLine(title)}`, "", ...quoted(summary), "", ...rows].join("\n");
}

/** The numbers of the tasks that this one waits for. Ticked tasks are done already. */
export function prerequisites({ tasks }: Pick<Plan, "tasks">, task: PlannedTask): number[] {
  const earlier = tasks.slice(0, tasks.indexOf(task)).filter(({ isTicked }) => !isTicked);
  const before = earlier.findLast(({ stage }) => stage !== task.stage)?.stage;
  const named = task.after && new Set(task.after);
  const isNeeded = ({ number, stage }: PlannedTask): boolean =>
    named?.has(number) ?? stage === before;
  return earlier.filter(isNeeded).map(({ number }) => number);
}
