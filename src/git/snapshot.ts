import { existsSync, lstatSync, type Stats } from "node:fs";
import { join } from "node:path";
import { remove } from "../system/remove";
import type { Git } from "./git";
import { isPlaceholder } from "./placeholder";
import type { Repository } from "./repository";
import { clearDebris, detach, exactPattern, gitFor, type Place } from "./worktree";

/**
 * A file committed with CRLF before .gitattributes called it text looks modified though nobody has
 * touched it. Returns such files as entries for the index.
 */
async function untouchedEntries(git: Git): Promise<string[]> {
  if (!existsSync(join(git.cwd, ".gitattributes"))) return [];
  const listing = await git.run(["diff-files", "--raw", "-z", "--ignore-submodules"]);
  const modified = [...listing.matchAll(/:(100\d{3}) \1 (\w+) \w+ M\0([^\0\n"]+)\0/g)];
  if (modified.length === 0) return [];
  const input = modified.map(([, , , path]) => `${path}\n`).join("");
  const onDisk = await git.lines(["hash-object", "--no-filters", "--stdin-paths"], { input });
  return modified.flatMap(([, mode, blob, path], at) =>
    blob === onDisk[at] ? `${mode} ${blob}\t${path}\0` : [],
  );
}

async function addTracked(git: Git): Promise<void> {
  const untouched = await untouchedEntries(git);
  await git.run(["add", "--update"]);
  if (untouched.length > 0)
    await git.run(["update-index", "-z", "--index-info"], { input: untouched.join("") });
}

/** The tree of the files as they lie in the worktree, less what is ignored, `kept` or `copied`. */
export async function snapshotTree(
  repository: Repository,
  place: Place,
  { base, kept, copied }: { base: string; kept: string[]; copied: string[] },
): Promise<string> {
  const git = gitFor(repository, place);
  await clearDebris(place);
  const patterns = kept.map((path) => `--exclude=${exactPattern(path)}`);
  const listNew = (): Promise<string[]> =>
    git.list(["ls-files", "-z", "--others", "--exclude-standard", ...patterns]);

  let [added] = await Promise.all([listNew(), addTracked(git), detach(git, place, base)]);
  // Git lists a nested repository, as a project generator makes, as a folder and drops its files.
  const nestedIn = (paths: string[]): string[] =>
    paths
      .filter((path) => path.endsWith("/"))
      .map((path) => join(place.path, path, ".git"))
      .filter((path) => existsSync(path));
  while (nestedIn(added).length > 0) {
    await Promise.all(nestedIn(added).map(remove));
    added = await listNew();
  }

  const statsOf = (path: string): Stats | undefined =>
    lstatSync(join(place.path, path), { throwIfNoEntry: false });
  const isCopy = new Set(copied);
  const files = added.filter((path) => !isCopy.has(path) && !isPlaceholder(statsOf(path)));
  if (files.length > 0) {
    const input = `${files.join("\0")}\0`;
    await git.run(["update-index", "--add", "--replace", "-z", "--stdin"], { input });
  }
  return git.run(["write-tree"]);
}
