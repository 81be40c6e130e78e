// Compares declarations across a set of files, so that a move between them is no change.
import type { Codebase } from "../../code/codebase";
import { type Dialect, differences } from "../../code/compatibility";
import { type Declaration, isOffered, mayHold, offered, type Outline } from "../../code/outline";
import { grouped } from "../../core/grouping";
import { added, hidden, perhapsRemoved, record, removed } from "./differences";
import type { Inspection } from "./inspection";

type Placed = Declaration & { path: string };

export type Pool = {
  paths: string[];
  dialect: Dialect;
  pick: (outline: Outline) => Declaration[];
  /** How a declaration counts, or undefined if it does not. */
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
