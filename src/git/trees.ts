// Reading and mixing the files of commits, without a checkout.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { Tip } from "../core/task";
import type { Tree } from "../core/tree";
import { remove } from "../system/remove";
import type { Git } from "./git";
import type { Repository } from "./repository";

/** More than these would not fit on a command line everywhere. */
const MOST_NAMED_PATHS = 100;
const LITERAL = { env: { GIT_LITERAL_PATHSPECS: "1" } };

type Entry = { mode: string; id: string; path: string };

async function entries(git: Git, args: string[]): Promise<Entry[]> {
  const rows = await git.list(["ls-tree", "-z", "--full-tree", ...args], LITERAL);
  return rows.map((row) => {
    const [mode = "", , id = ""] = row.slice(0, row.indexOf("\t")).split(" ");
    return { mode, id, path: row.slice(row.indexOf("\t") + 1) };
  });
}

/** Git refuses a path that leads out of the repository, and an agent may cite one. */
const isInside = (path: string): boolean => !/^$|^\/|(^|\/)\.\.(\/|$)|\0/.test(path);

async function entriesAt(git: Git, tree: string, paths: readonly string[]): Promise<Entry[]> {
  const wanted = new Set(paths.filter(isInside));
  if (wanted.size === 0) return [];
  const scope = wanted.size > MOST_NAMED_PATHS ? ["-r", tree] : [tree, "--", ...wanted];
  return (await entries(git, scope)).filter(({ path }) => wanted.has(path));
}

async function texts(git: Git, files: Entry[]): Promise<Map<string, string>> {
  if (files.length === 0) return new Map();
  // The output is decoded as a whole, so git's byte counts cannot say where a file ends.
  const mark = randomUUID();
  const input = files.map(({ id }) => `${id}\n`).join("");
  const output = await git.run(["cat-file", `--batch=${mark}`], { input });
  const parts = `\n${output}`.split(`\n${mark}\n`).slice(1);
  if (parts.length !== files.length) throw new Error("git could not read every file.");
  return new Map(files.map(({ path }, at) => [path, (parts[at] ?? "").replace(/^\uFEFF/, "")]));
}

export function treeAt(git: Git, { tree }: Pick<Tip, "tree">): Tree {
  let paths: Promise<string[]> | undefined;
  return {
    id: tree,
    paths: () => (paths ??= git.list(["ls-tree", "-r", "-z", "--full-tree", "--name-only", tree])),
    async list(folder) {
      const prefix = folder === "" ? "" : `${folder}/`;
      const found = await entries(git, prefix === "" ? [tree] : [tree, "--", prefix]);
      return found.map(
        ({ mode, path }) => path.slice(prefix.length) + (mode === "040000" ? "/" : ""),
      );
    },
    async read(wanted) {
      const found = await entriesAt(git, tree, wanted);
      return texts(
        git,
        found.filter(({ mode }) => mode.startsWith("100")),
      );
    },
  };
}

/** The tree `base` with each of `paths` as it is in `other`. */
export async function mixedTree(
  { git, gitDir }: Repository,
  { base, other, paths }: { base: string; other: string; paths: readonly string[] },
): Promise<string> {
  const env = { GIT_INDEX_FILE: join(gitDir, `millwright-mix-${randomUUID()}`) };
  const removals = paths.map((path) => `0 ${"0".repeat(base.length)}\t${path}\0`);
  const taken = (await entriesAt(git, other, paths)).filter(({ mode }) => mode !== "040000");
  const additions = taken.map(({ mode, id, path }) => `${mode} ${id}\t${path}\0`);
  const input = [...removals, ...additions].join("");
  try {
    await git.run(["read-tree", base], { env });
    await git.run(["update-index", "--replace", "-z", "--index-info"], { env, input });
    return await git.run(["write-tree"], { env });
  } finally {
    await remove(env.GIT_INDEX_FILE);
  }
}
