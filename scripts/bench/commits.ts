// Real commits as tasks: a message, the tree before it, and the source files that it changed.
import { isMapped } from "../../src/code/map/facts";
import { productMatcher } from "../../src/engine/map/slice";
import type { Git } from "../../src/git/git";

const MAX_LOOKED_AT = 2000;
/** A wider commit is a reformatting or a move, and any few files would hit it. */
const MAX_CHANGED_FILES = 10;
const TRAILER = /^([\w-]+-by|Change-Id):.*$/gim;

export type Case = { message: string; tree: string; changed: string[] };

const isProduct = productMatcher([]);

/** The files that count as a hit, and the only ones that the grep searches. */
export const isSource = (path: string): boolean => isMapped(path) && isProduct(path);

/** The latest `count` that edit a source file and are no merge, the oldest first. */
export async function casesIn(git: Git, count: number): Promise<Case[]> {
  const options = ["--no-merges", "--no-renames", "--diff-filter=MD", "--name-only"];
  const format = "--format=%x01%P%x00%B%x00";
  const log = await git.run(["log", `-${MAX_LOOKED_AT}`, ...options, format, "HEAD"]);
  const commits = log.split("\x01").flatMap((entry) => {
    const [parent = "", message = "", names = ""] = entry.split("\0");
    const changed = names.split("\n").filter(isSource);
    const fits = parent !== "" && changed.length > 0 && changed.length <= MAX_CHANGED_FILES;
    return fits ? [{ parent, message: message.replaceAll(TRAILER, "").trim(), changed }] : [];
  });
  const chosen = commits.slice(0, count).toReversed();
  const trees = await git.run(["rev-parse", ...chosen.map(({ parent }) => `${parent}^{tree}`)]);
  const ids = trees.split("\n");
  return chosen.map(({ message, changed }, at) => ({ message, changed, tree: ids[at] ?? "" }));
}
