// A snapshot holds a new submodule as plain files, since no checkout has a clone to fill it from.
import type { Git } from "./git";
import { declaredSubmodules } from "./submodules";
import { entriesAt, SUBMODULE_MODE } from "./tree-entries";

/** The paths that a change adds to `.gitmodules`, and at which its tree pins no commit. */
export async function unpinnedSubmodules(git: Git, base: string, tree: string): Promise<string[]> {
  const [before, after] = await Promise.all([
    declaredSubmodules(git, base),
    declaredSubmodules(git, tree),
  ]);
  const known = new Set(before.values());
  const added = [...after.values()].filter((path) => !known.has(path));
  const pins = (await entriesAt(git, tree, added)).filter(({ mode }) => mode === SUBMODULE_MODE);
  return added.filter((path) => !pins.some((pin) => pin.path === path));
}
