// Files that a worktree needs and git does not hold, such as `.env`.
import { cp, lstat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { remove } from "../system/remove";
import { LITERAL_PATHS } from "./git";
import type { Repository } from "./repository";
import { gitFor, type Place } from "./worktree";

/** A change could have made a parent folder into a link that leads out of the worktree. */
async function refuseLinkedParent(place: Place, path: string): Promise<void> {
  for (let parent = dirname(path); parent !== "."; parent = dirname(parent)) {
    const found = await lstat(join(place.path, parent)).catch(() => undefined);
    if (found?.isSymbolicLink()) throw new Error(`Cannot copy ${path}: ${parent} is a link.`);
  }
}

/**
 * Copies what lies at `wanted` in the operator's checkout, and returns what it copied. A file that
 * either side tracks is left as the commit has it, or the checks would not see the tree that lands.
 */
export async function copyInto(
  repository: Repository,
  place: Place,
  wanted: string[],
): Promise<string[]> {
  if (wanted.length === 0) return [];
  const list = ["ls-files", "-z"];
  const [untracked, tracked] = await Promise.all([
    repository.git.list([...list, "--others", "--", ...wanted], LITERAL_PATHS),
    gitFor(repository, place).list([...list, "--", ...wanted], LITERAL_PATHS),
  ]);
  const isTracked = new Set(tracked);
  const files = untracked.filter((path) => !isTracked.has(path));
  for (const path of files) {
    await refuseLinkedParent(place, path);
    await remove(join(place.path, path));
    await cp(join(repository.root, path), join(place.path, path), {
      recursive: true,
      dereference: true,
    });
  }
  return files;
}
