import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import type { Repository } from "./repository";
import type { Place } from "./worktree";

/** The worktrees inside `folder` that git has a record of, whether or not they are whole. */
export function worktreesIn({ gitDir }: Repository, folder: string): Place[] {
  const records = join(gitDir, "worktrees");
  const names = existsSync(records) ? readdirSync(records) : [];
  return names.flatMap((name) => {
    const pointer = join(records, name, "gitdir");
    if (!existsSync(pointer)) return [];
    const path = dirname(resolve(records, name, readFileSync(pointer, "utf8").trim()));
    return path.startsWith(folder + sep) ? { path, gitDir: join(records, name) } : [];
  });
}
