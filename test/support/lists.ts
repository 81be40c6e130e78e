// Reads a list as an import does, and gives what became of it in few words.
import assert from "node:assert/strict";
import { isWanted, type Plan } from "../../src/core/plans/plan";
import { waitsIn } from "../../src/core/plans/selection";
import { faultWords, readList } from "../../src/core/plans/table";

export function planOf(text: string, folder?: string): Plan {
  const { plan, faults } = readList(text, folder);
  assert.deepEqual(faults, []);
  return plan;
}

/** Each task that would be filed, as "Title < what it waits for". */
export function filed(text: string, folder?: string): string[] {
  const plan = planOf(text, folder);
  const waitsOf = waitsIn(plan, isWanted);
  return plan.tasks.filter(isWanted).map((task) => {
    const waits = waitsOf(task).map(({ title }) => title);
    return waits.length === 0 ? task.title : `${task.title} < ${waits.join(", ")}`;
  });
}

/** The reason for each thing that is neither filed nor done. */
export function leftOut(text: string, folder?: string): Record<string, string> {
  const plan = planOf(text, folder);
  const held = plan.tasks.filter((task) => !task.isTicked && !isWanted(task));
  return Object.fromEntries([
    ...held.map(({ title, heldBecause }) => [title, heldBecause]),
    ...plan.leftOut.map((one) => [one.text, one.because]),
  ]);
}

export function criteriaOfTask(text: string, title: string): string[] | undefined {
  return planOf(text).tasks.find((task) => task.title === title)?.criteria;
}

export function refusalOf(text: string, folder?: string): string {
  return faultWords(readList(text, folder).faults);
}
