// Ignored files that somebody has put in the worktree's own index, as `git add -f` does.
import { join } from "node:path";
import { foldersOf } from "../core/paths";
import { statsAt } from "./disk";
import type { Git } from "./git";
import type { Place } from "./worktree";

/** The builder can write to that index, so only names are taken from it, and none if git cannot read it. */
async function ignoredInIndex(git: Git, index: string, sinceMs: number): Promise<string[]> {
  const stats = statsAt(index);
  if (!stats?.isFile() || stats.mtimeMs < sinceMs) return [];
  const args = ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"];
  const { code, stdout } = await git.attempt(args, { env: { GIT_INDEX_FILE: index } });
  return code === 0 ? stdout.split("\0").filter(Boolean) : [];
}

/** Those that `git`'s own index lacks, and that lie in the worktree itself. */
export async function forcedFiles(git: Git, place: Place, sinceMs: number): Promise<string[]> {
  const isPrivate = statsAt(place.path, ".git")?.isDirectory();
  const index = isPrivate ? join(place.path, ".git", "index") : join(place.gitDir, "index");
  const staged = await ignoredInIndex(git, index, sinceMs);
  if (staged.length === 0) return [];
  const tracked = new Set(await git.list(["ls-files", "-z"]));
  const isPlainFolder = (folder: string): boolean =>
    !tracked.has(folder) && statsAt(place.path, folder)?.isDirectory() === true;
  return staged.filter((path) => {
    if (tracked.has(path) || path.split("/").includes("..")) return false;
    const stats = foldersOf(path).every(isPlainFolder) ? statsAt(place.path, path) : undefined;
    return stats?.isFile() || stats?.isSymbolicLink();
  });
}
