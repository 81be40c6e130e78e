import type { Git } from "./git";
import { entries, type Entry, treeWith } from "./tree-entries";

/** The tree `base` with new text in some of its files. It moves no ref. `index` is a scratch file. */
export async function rewrittenTree(
  git: Git,
  base: string,
  texts: Map<string, string>,
  index: string,
): Promise<string> {
  const rewritten: Entry[] = [];
  for (const entry of await entries(git, ["-r", base])) {
    const input = texts.get(entry.path);
    if (input === undefined) continue;
    rewritten.push({ ...entry, id: await git.run(["hash-object", "-w", "--stdin"], { input }) });
  }
  return treeWith(git, base, rewritten, index);
}
