// The tasks.md of an OpenSpec change: "## 1. A group", and its "- [ ] 1.1 Steps" in order.
import { boxesIn, headingsLike, NUMBERED_HEADING, readChecklist } from "../checklist";
import type { PlanReader } from "../reader";
import { sectionOf } from "../sections";

const ID = /^(\d+(?:\.\d+)+[a-z]?)\.? /;

export const openSpec: PlanReader = {
  format: "OpenSpec's tasks",
  read({ outline, folders }) {
    const boxes = boxesIn(outline.rows).filter(
      (row) => ID.test(row.text) || sectionOf(row).meaning !== "criteria",
    );
    const hasGroups = headingsLike(outline.rows, NUMBERED_HEADING).length > 0;
    const hasIds = boxes.some(({ text }) => ID.test(text));
    if (boxes.length === 0 || !(folders.includes("openspec") || (hasGroups && hasIds)))
      return undefined;

    const { plan, faults } = readChecklist(outline, boxes, { isInOrder: true, openMarks: "-~" });
    for (const task of plan.tasks) task.id = ID.exec(task.title)?.[1];
    return { plan: { ...plan, numbering: `${folders.at(-1) ?? ""}/${plan.title}` }, faults };
  },
};
