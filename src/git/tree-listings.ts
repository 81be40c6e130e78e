// What `git ls-tree` prints. A task asks for the same few trees many times, and each listing of a
// large repository walks all its folders.
import { OBJECT_ID } from "../core/commits/object-ids";
import { type Git, LITERAL_PATHS } from "./git";

/** About two whole listings of 20,000 files. */
const MAX_KEPT_CHARACTERS = 4_000_000;

/** A small listing counts as this much, which bounds their number too. */
const LEAST_SIZE = 10_000;

type Listing = { text: Promise<string>; size: number };

/** The least recently used comes first. */
const kept = new Map<string, Listing>();

function dropOldest(): void {
  let room = MAX_KEPT_CHARACTERS;
  for (const [key, { size }] of [...kept].toReversed()) {
    if (size <= room) room -= size;
    else kept.delete(key);
  }
}

/** A row is "MODE TYPE ID", a tab and the path. A tree that is named by its id is listed once. */
export async function treeRows(git: Git, args: string[]): Promise<string[]> {
  const command = ["ls-tree", "-z", "--full-tree", ...args];
  const tree = args.find((word) => !word.startsWith("-")) ?? "";
  if (!OBJECT_ID.test(tree)) return git.list(command, LITERAL_PATHS);

  const key = [git.origin, ...args].join("\0");
  const listing = kept.get(key) ?? { text: git.run(command, LITERAL_PATHS), size: 0 };
  kept.delete(key);
  kept.set(key, listing);
  const text = await listing.text.catch((error: unknown) => {
    kept.delete(key);
    throw error;
  });
  if (listing.size === 0) {
    listing.size = Math.max(LEAST_SIZE, key.length + text.length);
    dropOldest();
  }
  return text.split("\0").filter(Boolean);
}
