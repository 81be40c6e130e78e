import type { Git } from "./git";
import { treeEntries } from "./changes";

/** The tree `base` with new text in some of its files. It moves no ref. `index` is a scratch file. */
export async function rewrittenTree(
  git: Git,
  base: string,
  texts: Map<string, string>,
  index: string,
): Promise<string> {
  const rows: string[] = [];
  for (const entry of await treeEntries(git, base, (path) => texts.has(path))) {
    const [mode] = entry.split(" ");
    const path = entry.slice(entry.indexOf("\t") + 1);
    const id = await git.run(["hash-object", "-w", "--stdin"], { input: texts.get(path) });
    rows.push(`${mode} ${id}\t${path}\0`);
  }
  const options = { env: { GIT_INDEX_FILE: index }, config: ["core.splitIndex=false"] };
  await git.run(["read-tree", base], options);
  await git.run(["update-index", "-z", "--index-info"], { ...options, input: rows.join("") });
  return git.run(["write-tree"], options);
}
