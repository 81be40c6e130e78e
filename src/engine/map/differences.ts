// Which files differ between a map and a tree. It parses nothing, so the engine may import it.
import { extname } from "node:path";
import { isMapped } from "../../code/map/facts";
import type { Git } from "../../git/git";
import { type Entry, MapCache } from "./cache";

/** A link or a submodule is no source file, whatever its name. */
function entryOf(path: string, mode = "", blob = ""): Entry {
  return { path, key: mode.startsWith("100") ? blob + extname(path) : null };
}

/** Undefined if git no longer has the old tree. */
async function changesSince(git: Git, old: string, tree: string): Promise<Entry[] | undefined> {
  const { code, stdout } = await git.attempt(["diff-tree", "-r", "-z", "--no-renames", old, tree]);
  if (code !== 0) return undefined;
  const rows = stdout.matchAll(/:\d+ (\d+) \w+ (\w+) \w+\0([^\0]*)\0/g);
  return [...rows].map(([, mode, blob, path = ""]) => entryOf(path, mode, blob));
}

/** Compares every file, so it also takes up a map that was left half built. */
async function changesByListing(git: Git, cache: MapCache, tree: string): Promise<Entry[]> {
  const listing = await git.run(["ls-tree", "-r", "-z", "--full-tree", tree]);
  const known = new Map(cache.entries().map(({ path, key }) => [path, key]));
  const changes: Entry[] = [];
  for (const [, mode, blob, path = ""] of listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]*)\0/g)) {
    const entry = entryOf(path, mode, blob);
    if (entry.key !== (known.get(path) ?? null)) changes.push(entry);
    known.delete(path);
  }
  return [...changes, ...[...known.keys()].map((path) => entryOf(path))];
}

export async function differences(git: Git, cache: MapCache, tree: string): Promise<Entry[]> {
  const old = cache.tree;
  if (old === tree) return [];
  const changes = old === null ? undefined : await changesSince(git, old, tree);
  return (changes ?? (await changesByListing(git, cache, tree))).filter(({ path }) =>
    isMapped(path),
  );
}
