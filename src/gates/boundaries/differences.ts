// Turns differences in the public surface into facts and tallies.
import { createHash } from "node:crypto";
import type { Codebase } from "../../code/codebase";
import {
  type Dialect,
  type Difference,
  differences,
  HIDDEN,
  REMOVED,
} from "../../code/compatibility";
import type { Stop } from "../../code/exports";
import { type Declaration, isOffered, mayHold, offered, type Outline } from "../../code/outline";
import { grouped } from "../../core/grouping";
import type { Inspection } from "./inspection";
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

type Placed = Declaration & { path: string };

export type Pool = {
  paths: string[];
  dialect: Dialect;
  pick: (outline: Outline) => Declaration[];
  /** How a declaration counts. Undefined is not at all. */
  standing: (one: Placed) => Promise<{ isPrivate: boolean; inherits?: boolean } | undefined>;
};

async function placed(code: Codebase, { paths, pick }: Pool): Promise<Placed[]> {
  const inFile = async (path: string): Promise<Placed[]> => {
    const outline = await code.outline(path);
    return outline ? pick(outline).map((one) => ({ ...one, path })) : [];
  };
  return (await Promise.all(paths.map(inFile))).flat();
}

function index(all: Placed[]): (name: string, path?: string) => Placed[] {
  const groups = grouped(all, ({ name }) => name);
  return (name, path) =>
    (groups.get(name) ?? []).filter((one) => path === undefined || one.path === path);
}

/** Compares declarations that mean the same in whichever of some files they lie. */
export async function comparePool(
  { before, after, report }: Inspection,
  pool: Pool,
): Promise<void> {
  const [old, now] = await Promise.all([placed(before, pool), placed(after, pool)]);
  const [oldNamed, nowNamed] = [index(old), index(now)];
  for (const one of offered(old)) {
    const { name, path } = one;
    const standing = await pool.standing(one);
    if (!standing) continue;
    const inPlace = nowNamed(name, path);
    const moved = nowNamed(name).filter(
      (other) => pool.dialect === "go" || oldNamed(name, other.path).length === 0,
    );
    const successors = inPlace.length > 0 ? inPlace : moved;
    if (successors.length === 0 && mayHold((await after.outline(path))?.unread, name)) continue;
    const loss = successors.length > 0 ? hidden : standing.inherits ? perhapsRemoved : removed;
    const found = isOffered(successors)
      ? differences(offered(oldNamed(name, path)), offered(successors), pool.dialect)
      : [loss];
    record(report, { path, name, line: inPlace[0]?.line }, standing.isPrivate, found);
  }
  for (const one of offered(now).filter(({ name }) => oldNamed(name).length === 0))
    if (await pool.standing(one)) record(report, one, false, [added]);
}
