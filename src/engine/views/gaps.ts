// What is not verified, folded for reading. The CLI's JSON has each gap on its own.
import { plural } from "../../core/text";
import { type Gap, gapsOf, gapWords } from "../../core/verdicts/evidence";
import type { Line } from "../line";

export function gapsOfTask({ store }: Line, taskId: number): Gap[] {
  return gapsOf(store.tasks.get(taskId).progress.report, store.gateResults.ofTask(taskId));
}

/** The gates that did not run share the last entry, so that they do not bury the rest. */
export function foldedGaps(line: Line, taskId: number): string[] {
  const gaps = gapsOfTask(line, taskId);
  const idle = gaps.filter(({ didRun }) => !didRun);
  if (idle.length < 2) return gaps.map(gapWords);
  const reasons = [...new Set(idle.map(({ text }) => text))].map((reason) => {
    const gates = idle.filter(({ text }) => text === reason).map(({ gate }) => gate);
    return `${gates.join(", ")}: ${reason}`;
  });
  return [
    ...gaps.filter(({ didRun }) => didRun).map(gapWords),
    `${plural(idle.length, "gate")} did not run. ${reasons.join(" ")}`,
  ];
}
