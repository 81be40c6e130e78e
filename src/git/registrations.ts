import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { randomId } from "../system/random-id";
import type { Repository } from "./repository";
import { gitFor, type Place } from "./worktree";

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

/** Gives a worktree that has lost its record a new one, with an index of `commit`. No file changes. */
export async function register(
  repository: Repository,
  path: string,
  commit: string,
): Promise<Place> {
  const gitDir = join(repository.gitDir, "worktrees", `${basename(path)}-${randomId()}`);
  mkdirSync(gitDir, { recursive: true });
  writeFileSync(join(gitDir, "HEAD"), `${commit}\n`);
  writeFileSync(join(gitDir, "commondir"), "../..\n");
  const place = { path, gitDir };
  await gitFor(repository, place).run(["read-tree", commit]);
  await gitFor(repository, place, join(gitDir, "index")).run(["read-tree", commit]);
  // Written last, since this file is what makes git see the worktree.
  writeFileSync(join(gitDir, "gitdir"), `${join(path, ".git")}\n`);
  return place;
}

/** For a person's own git in the worktree. A link that an agent left there is not followed. */
export function pointAtRecord({ path, gitDir }: Place): void {
  const pointer = join(path, ".git");
  if (!lstatSync(pointer, { throwIfNoEntry: false })?.isFile()) return;
  rmSync(pointer);
  writeFileSync(pointer, `gitdir: ${gitDir}\n`, { flag: "wx" });
}
