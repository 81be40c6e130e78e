// spec-kit's tasks.md: "- [ ] T003 [P] [US1] Write the model (depends on T002)".
import { groupParallel, readChecklist } from "../checklist";
import type { Row } from "../outline";
import { MAX_OPEN_ITEMS, type PlannedTask, prerequisites } from "../plan";
import type { PlanReader } from "../reader";

const ID = /^[*[]{0,3}(T\d{3,4}[a-z]?)\b/i;
const PARALLEL = / ?\**\[P\]\**/i;
const STORY = / \[US\d+\]/gi;
const IDS = String.raw`((?:T\d{3,4}[a-z]?\b(?:[, &+–-]|and|through|to){0,6}){1,50})`;
const NEEDS = new RegExp(
  String.raw`\b(?:depends(?: on)?|dependencies|after|requires|blocked by)[*: ]{1,5}${IDS}`,
  "gi",
);
const BLOCKS = new RegExp(String.raw`\bblocks ${IDS}`, "gi");

const idOf = (text: string): string | undefined => ID.exec(text)?.[1]?.toUpperCase();

/** The ids that follow some words. "T003-T006" stands for those between them too. */
function idsAfter(words: RegExp, text: string, known: string[]): string[] {
  const lists = [...text.matchAll(words)].map(([, list = ""]) => list.toUpperCase());
  const spans = lists.join().matchAll(/(T\d+[A-Z]?)(?: ?(?:[–-]|THROUGH|TO) ?(T\d+[A-Z]?))?/g);
  return [...spans]
    .slice(0, 50)
    .flatMap(([, from = "", to]) => (to ? known.filter((id) => id >= from && id <= to) : from));
}

/** Adds what a task says that it depends on, and what a list of dependencies says of it. */
function addDependencies(tasks: PlannedTask[], remarks: Row[]): void {
  const open = tasks.filter(({ isTicked }) => !isTicked);
  if (open.length > MAX_OPEN_ITEMS) return;
  const known = open.flatMap(({ id }) => id ?? []);
  const needs = new Map(
    open.map(({ id, title, body }) => [id, new Set(idsAfter(NEEDS, `${title}\n${body}`, known))]),
  );
  for (const { text } of remarks) {
    const id = idOf(text);
    if (id === undefined) continue;
    for (const other of idsAfter(NEEDS, text, known)) needs.get(id)?.add(other);
    for (const other of idsAfter(BLOCKS, text, known)) needs.get(other)?.add(id);
  }
  const above = new Map<string | undefined, number>();
  for (const task of tasks) {
    const ids = [...(needs.get(task.id) ?? [])].filter((id) => id !== task.id);
    if (ids.length > 0 && !task.isTicked) {
      const named = ids.flatMap((id) => above.get(id) ?? []);
      task.after = [...prerequisites({ tasks: open }, task), ...named];
      task.afterIds = ids.filter((id) => !above.has(id));
    }
    above.set(task.id, task.number);
  }
}

export const specKit: PlanReader = {
  format: "spec-kit's tasks",
  read({ outline, folders }) {
    const named = outline.rows.filter(({ text }) => ID.test(text));
    const headings = named.filter(({ kind }) => kind === "heading");
    const boxes = named.filter(({ mark }) => mark !== undefined);
    const heads = boxes.length >= headings.length ? boxes : headings;
    if (heads.length === 0) return undefined;

    const { plan, faults } = readChecklist(outline, heads, { isInOrder: true, openMarks: "-~/" });
    groupParallel(plan.tasks, PARALLEL);
    for (const task of plan.tasks) {
      task.id = idOf(task.title);
      task.title = task.title.replaceAll(STORY, "");
    }
    addDependencies(
      plan.tasks,
      named.filter(({ kind, mark }) => kind === "item" && mark === undefined),
    );
    return { plan: { ...plan, numbering: `${folders.at(-1) ?? ""}/${plan.title}` }, faults };
  },
};
