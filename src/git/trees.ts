// Reading and mixing the files of commits, without a checkout.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { hasRawBytes } from "../core/changes/raw-names";
import type { Tree } from "../core/changes/tree";
import type { Tip } from "../core/tasks/task";
import { remove } from "../system/remove";
import type { Git } from "./git";
import type { Repository } from "./repository";
import { entries, entriesAt, type Entry, isFolder, isPlainFile, treeWith } from "./tree-entries";

export async function textsOf(git: Git, files: Entry[]): Promise<Map<string, string>> {
  if (files.length === 0) return new Map();
  // The output is decoded as a whole, so git's byte counts cannot say where a file ends.
  const mark = randomUUID();
  const input = files.map(({ id }) => `${id}\n`).join("");
  const output = await git.run(["cat-file", "--buffer", `--batch=${mark}`], { input });
  const parts = `\n${output}`.split(`\n${mark}\n`).slice(1);
  if (parts.length !== files.length) throw new Error("git could not read every file.");
  return new Map(files.map(({ path }, at) => [path, (parts[at] ?? "").replace(/^\uFEFF/, "")]));
}

export function treeAt(git: Git, { tree }: Pick<Tip, "tree">): Tree {
  let paths: Promise<string[]> | undefined;
  return {
    id: tree,
    paths: () => (paths ??= entries(git, ["-r", tree]).then((all) => all.map(({ path }) => path))),
    async list(folder) {
      const prefix = folder === "" ? "" : `${folder}/`;
      const isInIt = ({ path }: Entry): boolean =>
        path.startsWith(prefix) && !path.includes("/", prefix.length);
      const found = hasRawBytes(prefix)
        ? (await entries(git, ["-r", "-t", tree])).filter(isInIt)
        : await entries(git, prefix === "" ? [tree] : [tree, "--", prefix]);
      return found.map((entry) => entry.path.slice(prefix.length) + (isFolder(entry) ? "/" : ""));
    },
    async read(wanted) {
      const found = await entriesAt(git, tree, wanted);
      return textsOf(git, found.filter(isPlainFile));
    },
  };
}

/** The tree `base` with each of `paths` as it is in `other`. */
export async function mixedTree(
  { git, gitDir }: Repository,
  { base, other, paths }: { base: string; other: string; paths: readonly string[] },
): Promise<string> {
  const index = join(gitDir, `millwright-mix-${randomUUID()}`);
  const removals = paths.map((path) => ({ mode: "0", id: "0".repeat(base.length), path }));
  const taken = (await entriesAt(git, other, paths)).filter((entry) => !isFolder(entry));
  try {
    return await treeWith(git, base, [...removals, ...taken], index);
  } finally {
    await remove(index);
  }
}

/** The tree `base` with these texts as its files. It moves no ref. `index` is a scratch file. */
export async function rewrittenTree(
  git: Git,
  base: string,
  texts: Map<string, string>,
  index: string,
): Promise<string> {
  const rewritten: Entry[] = [];
  const present = await entriesAt(git, base, [...texts.keys()]);
  for (const [path, input] of texts) {
    const mode = present.find((entry) => entry.path === path)?.mode ?? "100644";
    rewritten.push({ path, mode, id: await git.run(["hash-object", "-w", "--stdin"], { input }) });
  }
  return treeWith(git, base, rewritten, index);
}

/** The text files of a tree that match an extended regular expression, in any letter case. */
export async function filesWith(git: Git, tree: string, pattern: string): Promise<string[]> {
  const options = ["-lIiEz", "--no-color", "--no-textconv", "--no-recurse-submodules"];
  const { code, stdout, stderr } = await git.attempt(["grep", ...options, "-e", pattern, tree]);
  // 1 is for no match.
  if (code > 1) throw new Error(`git grep failed: ${stderr.trim()}`);
  const rows = stdout.split("\0").filter(Boolean);
  return rows.map((row) => row.slice(`${tree}:`.length));
}
