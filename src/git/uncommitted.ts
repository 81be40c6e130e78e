// Uncommitted work as a tree. Nothing is written, so it works where .git is read-only.
import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import type { ChangedFile } from "../core/changes/diff";
import { type Tree, treeOf } from "../core/changes/tree";
import { lettersAndPaths } from "./diffs";
import { isPlaceholder, onDisk, statsAt } from "./disk";
import type { Git } from "./git";

/** No more of a file is read. Whatever parses a file that long gives up on it anyway. */
const MAX_BYTES = 10_000_000;

/** A device or placeholder that a sandbox has put there does not count. */
function existsAsWork(root: string, path: string): boolean {
  const found = statsAt(root, path);
  return found?.isFile() === true && !isPlaceholder(path, found);
}

/** Staged or not, and with the files that git neither tracks nor ignores. */
export async function uncommittedFiles(git: Git): Promise<ChangedFile[]> {
  const [fields, untracked] = await Promise.all([
    git.list(["diff", "-z", "--name-status", "--no-renames", "--ignore-submodules", "HEAD", "--"]),
    git.list(["ls-files", "-z", "--others", "--exclude-standard"]),
  ]);
  const letters = new Map(untracked.map((path) => [path, "A"]));
  for (const [letter, path] of lettersAndPaths(fields)) letters.set(path, letter);
  return [...letters].flatMap(([path, letter]): ChangedFile[] => {
    const exists = existsAsWork(git.cwd, path);
    if (letter === "A") return exists ? [{ path, status: "added" }] : [];
    return [{ path, status: exists ? "modified" : "deleted" }];
  });
}

async function textOf(file: string | Buffer): Promise<string> {
  const bytes = await buffer(createReadStream(file, { end: MAX_BYTES - 1 }));
  return bytes.toString("utf8").replace(/^\uFEFF/, "");
}

/** `head` with `files` as they lie under `root`. */
export function workingTree(root: string, head: Tree, files: ChangedFile[]): Tree {
  const statuses = new Map(files.map(({ path, status }) => [path, status]));
  const written = files.filter(({ status }) => status !== "deleted").map(({ path }) => path);
  const names = treeOf("", Object.fromEntries(written.map((path) => [path, ""])));
  const joinedWith = (old: string[], fresh: string[], prefix = ""): string[] => [
    ...new Set([...old.filter((name) => statuses.get(prefix + name) !== "deleted"), ...fresh]),
  ];
  return {
    id: `${head.id} with uncommitted work`,
    paths: async () => joinedWith(await head.paths(), written),
    list: async (folder) =>
      joinedWith(await head.list(folder), await names.list(folder), folder && `${folder}/`),
    async read(paths) {
      const texts = await head.read(paths.filter((path) => !statuses.has(path)));
      for (const path of paths)
        if (written.includes(path)) texts.set(path, await textOf(onDisk(root, path)));
      return texts;
    },
  };
}
