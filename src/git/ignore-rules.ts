import { mkdir, mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { remove } from "../system/remove";
import { onDisk } from "./disk";
import type { Git } from "./git";
import type { Repository } from "./repository";
import { treeAt } from "./trees";

/** `file` is the project's own `.gitignore` that holds it, and null for the operator's excludes. */
export type IgnoreRule = { file: string | null; pattern: string };

/** By path, for those that are ignored. It makes no difference whether git tracks them. */
export async function ignoreRules(git: Git, paths: string[]): Promise<Map<string, IgnoreRule>> {
  // Given nothing, git would wait for its input.
  if (paths.length === 0) return new Map();
  // With "./" before it, a name that starts with a colon is no pathspec.
  const input = paths.map((path) => `./${path}\0`).join("");
  const args = ["check-ignore", "--no-index", "--verbose", "-z", "--stdin"];
  const { code, stdout, stderr } = await git.attempt(args, { input });
  if (code > 1) throw new Error(`git check-ignore failed: ${stderr.trim()}`);
  const rules = new Map<string, IgnoreRule>();
  for (const [, source = "", pattern = "", path = ""] of stdout.matchAll(
    /([^\0]*)\0\d+\0([^\0]*)\0\.\/([^\0]*)\0/g,
  )) {
    const isProjects =
      source.endsWith(".gitignore") && path.startsWith(source.slice(0, -".gitignore".length));
    if (!pattern.startsWith("!")) rules.set(path, { file: isProjects ? source : null, pattern });
  }
  return rules;
}

/** Those of `paths` that a fresh clone of the tree would ignore. */
export async function ignoredIn(
  { git, gitDir }: Repository,
  tree: string,
  paths: string[],
): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const above = paths.flatMap((path) =>
    path.split("/").map((_, at, names) => [...names.slice(0, at), ".gitignore"].join("/")),
  );
  const folder = await mkdtemp(join(tmpdir(), "mw-ignore-"));
  try {
    for (const [path, text] of await treeAt(git, { tree }).read(above)) {
      await mkdir(onDisk(folder, dirname(path)), { recursive: true });
      await writeFile(onDisk(folder, path), text);
    }
    const there = git.in(folder, { env: { GIT_DIR: gitDir, GIT_WORK_TREE: folder } });
    const rules = await ignoreRules(there, paths);
    return new Set(paths.filter((path) => rules.get(path)?.file));
  } finally {
    await remove(folder);
  }
}
