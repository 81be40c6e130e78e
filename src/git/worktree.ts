import { existsSync, readFileSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { remove } from "../system/remove";
import { Turns } from "../system/turns";
import type { Git } from "./git";
import { gitCryptSettings } from "./git-crypt";
import type { Repository } from "./repository";

export type Place = { path: string; gitDir: string };

export const OWN_INDEX = "millwright-index";

/** What an interrupted or unconfined git may have left in a worktree's git folder. */
const DEBRIS = [
  "index.lock",
  "HEAD.lock",
  `${OWN_INDEX}.lock`,
  "MERGE_HEAD",
  "CHERRY_PICK_HEAD",
  "REVERT_HEAD",
  "BISECT_START",
  "rebase-merge",
  "rebase-apply",
];

/**
 * Git for a worktree, with an index of its own. Nothing that an agent does to the worktree's
 * `.git` file, index or HEAD can change what the engine sees.
 */
export function gitFor(
  repository: Repository,
  place: Place,
  index = join(place.gitDir, OWN_INDEX),
): Git {
  return repository.git.in(place.path, {
    env: { GIT_DIR: place.gitDir, GIT_WORK_TREE: place.path, GIT_INDEX_FILE: index },
    config: [
      "core.ignoreStat=false",
      "core.sparseCheckout=false",
      "core.splitIndex=false",
      "submodule.recurse=false",
      // A change's .lfsconfig could name any server, so only this repository's own objects are used.
      `lfs.url=${pathToFileURL(repository.gitDir).href}`,
      ...gitCryptSettings(repository, place.gitDir),
    ],
  });
}

export function isWhole(place: Place): boolean {
  return existsSync(place.path) && existsSync(join(place.gitDir, "HEAD"));
}

/** Git reads every worktree's folder when it adds one, and fails on a half-made one. */
const turns = new Turns();

/** Makes an empty, detached worktree, replacing whatever is at `path`. It makes no branch. */
export function createWorktree(
  repository: Repository,
  path: string,
  commit: string,
): Promise<Place> {
  return turns.take(repository.gitDir, async () => {
    await remove(path);
    await mkdir(dirname(path), { recursive: true });
    const args = ["worktree", "add", "--force", "--force", "--detach", "--no-checkout"];
    // Interrupted, it would leave a folder in the repository that git does not list.
    await repository.git.run([...args, path, commit], { sheltered: true });
    const pointer = await readFile(join(path, ".git"), "utf8");
    return { path, gitDir: resolve(path, pointer.replace(/^gitdir: /, "").trim()) };
  });
}

export function removeWorktree(
  repository: Repository,
  path: string,
  gitDir: string | null,
): Promise<void> {
  return turns.take(repository.gitDir, async () => {
    await remove(path);
    if (gitDir !== null) await remove(gitDir);
  });
}

/** A path as a gitignore pattern that matches nothing else. */
export function exactPattern(path: string): string {
  return `/${path.replaceAll(/[\\*?[ ]/g, "\\$&")}`;
}

export async function clearDebris(place: Place): Promise<void> {
  await Promise.all(DEBRIS.map((name) => remove(join(place.gitDir, name))));
}

/** Also frees any branch that an unconfined agent switched to. */
export async function detach(git: Git, place: Place, commit: string): Promise<void> {
  if (readFileSync(join(place.gitDir, "HEAD"), "utf8") === `${commit}\n`) return;
  await git.run(["update-ref", "--no-deref", "HEAD", commit]);
}
