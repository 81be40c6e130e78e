// Turns differences in the public surface into facts and tallies.
import { createHash } from "node:crypto";
import { type Difference, HIDDEN, REMOVED } from "../../code/compatibility";
import type { Stop } from "../../code/exports";
import { floorOf, type Report } from "./report";

export const added: Difference = { steps: [], kind: "added", how: "is new" };
export const removed: Difference = { steps: [], kind: "removed", how: REMOVED };
export const hidden: Difference = { steps: [], kind: "removed", how: HIDDEN };
export const perhapsRemoved: Difference = {
  steps: [],
  kind: "unsure",
  how: "is removed, unless it now comes from elsewhere",
};

const digestOf = (text: string): string =>
  createHash("sha256").update(text).digest("hex").slice(0, 8);

/** A subject with no name is a whole file or folder. */
export function record(
  report: Report,
  subject: Stop,
  isPrivate: boolean,
  found: Difference[],
): void {
  const { path, line } = subject;
  for (const { steps, kind, how, unsaid } of found) {
    const symbol = [subject.name, ...steps].join(".");
    const name = symbol === "" ? path : `${path}#${symbol}`;
    const isChange = kind === "breaks" || kind === "unsure";
    report.counted.push({ of: "surface", how: isChange ? "changed" : kind, name });
    if (kind === "added") continue;
    const text = `${symbol === "" ? `The public module ${path}` : `${symbol} in ${path}`} ${how}.`;
    const floor = floorOf(!isPrivate && kind !== "unsure");
    const detail = unsaid === undefined ? how : `${how} (${digestOf(unsaid)})`;
    report.facts.push({ kind: "interface", name, detail, floor, text, path, line });
  }
}
