// A plan as our planner writes it: numbered boxes, with details such as "- after: 1".
import { readChecklist } from "../checklist";
import { detailOf } from "../details";
import type { PlanReader } from "../reader";

export const millwright: PlanReader = {
  format: "a Millwright plan",
  read({ outline }) {
    const boxes = outline.rows.filter(({ mark, parents }) => mark !== undefined && !parents[0]);
    const isNumbered = boxes.some(({ ordinal }) => ordinal !== undefined);
    if (!isNumbered || !outline.rows.some((row) => detailOf(row, true))) return undefined;
    return readChecklist(outline, boxes, { isPlanners: true });
  },
};
