// Kiro's tasks.md: "- [ ] 2. A group", its "- [ ] 2.1 Steps", and the requirements that each meets.
import * as z from "zod";
import { unlessBroken } from "../../refusal";
import { groupParallel, readChecklist } from "../checklist";
import { inOrder } from "../order";
import type { Outline, Row } from "../outline";
import { MAX_OPEN_ITEMS, type PlannedTask } from "../plan";
import type { PlanReader } from "../reader";
import { isFinished } from "../sections";

const ID = /^\**(\d{1,4}(?:\.\d{1,4}){0,3})(?:\.|\*|\.\*)? /;
const PARALLEL = / \(P\)/i;

const graphSchema = z.object({ waves: z.array(z.object({ tasks: z.array(z.coerce.string()) })) });

const idOf = (text: string): string => ID.exec(text)?.[1] ?? "";
const groupOf = (id: string): string => id.split(".").slice(0, -1).join(".");

/** The ids in each wave of its "Task Dependency Graph", if it has one. */
function wavesOf({ rows, lines }: Outline): string[][] {
  const heading = rows.find(({ level, text }) => level > 0 && /dependency graph/i.test(text));
  const [, block = ""] = heading
    ? lines
        .slice(heading.line)
        .join("\n")
        .split(/```\w*/)
    : [];
  const graph = graphSchema.safeParse(unlessBroken((): unknown => JSON.parse(block))).data;
  return graph?.waves.map(({ tasks }) => tasks) ?? [];
}

/** A task waits for the wave before its own. One that is in no wave waits for all above it. */
function inWaves(tasks: PlannedTask[], waves: string[][]): PlannedTask[] {
  const open = tasks.filter(({ isTicked }) => !isTicked);
  if (waves.length === 0 || open.length > MAX_OPEN_ITEMS) return tasks;
  const byId = new Map(open.map((task) => [task.id, task]));
  let before: number[] = [];
  for (const ids of waves) {
    const wave = [...new Set(ids)].flatMap((id) => byId.get(id) ?? []);
    for (const task of wave) task.after ??= before;
    if (wave.length > 0) before = wave.map(({ number }) => number);
  }
  for (const [at, task] of open.entries())
    task.after ??= open.slice(0, at).map(({ number }) => number);
  return inOrder(tasks);
}

export const kiro: PlanReader = {
  format: "Kiro's tasks",
  read({ outline, folders }) {
    const boxes = outline.rows.filter(({ mark, text }) => mark !== undefined && ID.test(text));
    const isKiros =
      folders.includes(".kiro") ||
      /implementation plan/i.test(outline.title?.text ?? "") ||
      outline.rows.some(({ text }) => /^[_*]+requirements?:/i.test(text));
    if (boxes.length === 0 || !isKiros || folders.includes("openspec")) return undefined;

    // A group's steps follow it, whether or not they are indented.
    const isGroup = (row: Row, at: number): boolean =>
      groupOf(idOf(boxes[at + 1]?.text ?? "")) === idOf(row.text);
    const groups = new Map(boxes.filter(isGroup).map((row) => [idOf(row.text), row]));
    const heads = boxes.filter((row, at) => !isGroup(row, at));
    const { plan, faults } = readChecklist(outline, heads, { isInOrder: true, openMarks: "-~" });
    for (const task of plan.tasks) {
      task.id = idOf(task.title) || undefined;
      const group = groups.get(groupOf(task.id ?? ""));
      if (group && !task.within.includes(group.text)) task.within.push(group.text);
      // Kiro ticks a group once its required steps are done, and leaves the optional ones open.
      if (group && isFinished(group)) task.heldBecause ??= "Its group is done.";
    }
    groupParallel(plan.tasks, PARALLEL);

    const groupLines = new Set([...groups.values()].map(({ line }) => line));
    const leftOut = plan.leftOut.map((one) =>
      groupLines.has(one.line) ? { ...one, because: "Its subtasks stand for it." } : one,
    );
    const tasks = inWaves(plan.tasks, wavesOf(outline));
    const numbering = `${folders.at(-1) ?? ""}/${plan.title}`;
    return { plan: { ...plan, tasks, leftOut, numbering }, faults };
  },
};
