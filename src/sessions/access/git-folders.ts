// The parts of the operator's git folders that a worktree's own git reads.
import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isWithin, real } from "../../system/paths";
import type { Host } from "./host";
import { textOf } from "./tool-settings";

function borrowedBy(objects: string): string[] {
  const lines = textOf(join(objects, "info", "alternates")).split("\n");
  return lines.filter((path) => path.startsWith("/"));
}

/** Set-up can write to the folders that name these, so only those of the project's own clones count. */
function ofSubmodules({ project: { root, gitDir } }: Host, worktree: string): string[] {
  const modules = join(worktree, ".git", "modules");
  const isOwn = (objects: string): boolean =>
    basename(objects) === "objects" &&
    existsSync(join(dirname(objects), "HEAD")) &&
    isWithin(objects, [root, gitDir].map(real));
  return (existsSync(modules) ? readdirSync(modules) : [])
    .flatMap((name) => borrowedBy(join(modules, name, "objects")).map(real))
    .filter(isOwn);
}

/** The operator's own worktree is linked to their repository. Any other has a private git folder. */
export function gitFolders(host: Host, worktree: string): string[] {
  const { gitDir } = host.project;
  const isLinked = statSync(join(worktree, ".git"), { throwIfNoEntry: false })?.isFile();
  const stores = [join(gitDir, "objects"), ...ofSubmodules(host, worktree)];
  // Git LFS looks for its own objects beside those that git borrows.
  const parts = stores.flatMap((one) => [
    one,
    join(one, "..", "lfs", "objects"),
    ...borrowedBy(one),
  ]);
  return isLinked ? [gitDir, ...parts] : parts;
}
