// A plan is Markdown, whether a planner wrote it, the operator edited it, or it was imported.
import * as z from "zod";
import { type Size, sizes } from "../capacity/sizing";
import { oneLine } from "../text";

export type PlannedTask = {
  /** As the plan writes it, or else the next after those above it, ticked ones included. */
  number: number;
  line: number;
  title: string;
  /** The heading above it. */
  phase: string;
  /** Shared by the tasks that can run side by side. Two headings may have the same words. */
  stage: number;
  isTicked: boolean;
  body: string;
  /** Null when the plan does not say: it then follows the stage before its own. */
  after: number[] | null;
  size?: Size;
  workflow?: string;
  value?: string;
  criteria: string[];
  patterns: string[];
  allow: string[];
};

export type Plan = { title: string; intro: string; tasks: PlannedTask[] };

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
export function prerequisites({ tasks }: Plan, task: PlannedTask): number[] {
  const earlier = tasks.slice(0, tasks.indexOf(task)).filter(({ isTicked }) => !isTicked);
  const before = earlier.findLast(({ stage }) => stage !== task.stage)?.stage;
  const isNeeded = ({ number, stage }: PlannedTask): boolean =>
    task.after?.includes(number) ?? stage === before;
  return earlier.filter(isNeeded).map(({ number }) => number);
}
