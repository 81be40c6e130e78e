// Submodules are written out from the operator's own clones of them. That needs no
// network and no change to the repository's config, and no URL in a change is ever fetched.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { foldersOf, pathsInside } from "../core/paths";
import { Refusal } from "../core/refusal";
import { remove } from "../system/remove";
import { readBaseline, type Submodule } from "./baseline";
import { namesIn, statsAt } from "./disk";
import { fill } from "./fill";
import type { Git } from "./git";
import type { Repository } from "./repository";
import { entries, entriesAt, SUBMODULE_MODE, SUBMODULE_ROW } from "./tree-entries";
import { gitFor, OWN_INDEX, type Place } from "./worktree";

/** The git folder of the operator's clone. It is looked up each time, since the repository may move. */
export function cloneOf({ root }: Repository, path: string): string | undefined {
  const gitDir = join(root, path, ".git");
  return existsSync(gitDir) ? gitDir : undefined;
}

export function submoduleIndex(place: Place, path: string): string {
  const name = createHash("sha256").update(join(place.path, path)).digest("hex").slice(0, 16);
  return join(place.gitDir, `${OWN_INDEX}-${name}`);
}

/** Git for a submodule's folder in the worktree, with an index of its own. */
export function gitForSubmodule(
  repository: Repository,
  place: Place,
  path: string,
  gitDir: string,
): Git {
  return gitFor(repository, { path: join(place.path, path), gitDir }, submoduleIndex(place, path));
}

/** Those that still have their folder. Only one that was filled has a `git`. */
export function submodulesIn(
  repository: Repository,
  place: Place,
): (Submodule & { git: Git | undefined })[] {
  const isFolder = (path: string): boolean => statsAt(place.path, path)?.isDirectory() === true;
  return (readBaseline(place.gitDir)?.submodules ?? [])
    .filter(({ path }) => [...foldersOf(path), path].every(isFolder))
    .map((submodule) => {
      const clone = submodule.isFilled ? cloneOf(repository, submodule.path) : undefined;
      const git = clone ? gitForSubmodule(repository, place, submodule.path, clone) : undefined;
      return { ...submodule, git };
    });
}

/** The paths that a tree's `.gitmodules` lists, by the name of each submodule. */
export async function declaredSubmodules(git: Git, tree: string): Promise<Map<string, string>> {
  const file = ["--no-includes", "--blob", `${tree}:.gitmodules`];
  const { stdout } = await git.attempt(["config", "-z", ...file, "--list"]);
  const found = stdout.split("\0").map((entry) => /^submodule\.([^\n]+)\.path\n(.+)$/s.exec(entry));
  return new Map(found.flatMap((match) => (match?.[1] && match[2] ? [[match[1], match[2]]] : [])));
}

/** Git cleans nothing inside a submodule's folder. */
async function emptyFolder(folder: string, kept: string[]): Promise<void> {
  if (kept.length === 0 || !statsAt(folder)?.isDirectory()) {
    await remove(folder);
    await mkdir(folder);
  }
  for (const name of namesIn(folder)) if (!kept.includes(name)) await remove(join(folder, name));
}

/** Returns parents before nested submodules. All paths are relative to the worktree. */
export function fillSubmodules(
  repository: Repository,
  place: Place,
  { commit, kept }: { commit: string; kept: string[] },
): Promise<Submodule[]> {
  async function fillThoseOf(git: Git, tree: string, prefix: string): Promise<Submodule[]> {
    const isDeclared = existsSync(join(git.cwd, ".gitmodules"));
    const submodules: Submodule[] = [];
    for (const entry of await entries(git, ["-r", "-d", tree], SUBMODULE_ROW)) {
      const [path, pinned] = [prefix + entry.path, entry.id];
      const clone = isDeclared ? cloneOf(repository, path) : undefined;
      submodules.push({ path, pinned, isFilled: clone !== undefined });
      if (clone === undefined) {
        await emptyFolder(join(place.path, path), pathsInside(path, kept));
        continue;
      }
      const inside = gitForSubmodule(repository, place, path, clone);
      await remove(`${submoduleIndex(place, path)}.lock`);
      await remove(join(inside.cwd, ".git"));
      if ((await inside.attempt(["cat-file", "-e", pinned])).code !== 0) {
        const because = `Your clone of the submodule ${path} lacks the commit that trunk pins.`;
        throw new Refusal(because, 'Run "git submodule update --recursive", then retry.');
      }
      await fill(inside, pinned, pathsInside(path, kept));
      submodules.push(...(await fillThoseOf(inside, pinned, `${path}/`)));
    }
    return submodules;
  }
  return fillThoseOf(gitFor(repository, place), commit, "");
}

/**
 * The paths that a change adds to `.gitmodules`, and at which its tree pins no commit. A snapshot
 * holds these as plain files, since no checkout has a clone to fill them from.
 */
export async function unpinnedSubmodules(git: Git, base: string, tree: string): Promise<string[]> {
  const [before, after] = await Promise.all([
    declaredSubmodules(git, base),
    declaredSubmodules(git, tree),
  ]);
  const known = new Set(before.values());
  const added = [...after.values()].filter((path) => !known.has(path));
  const pins = (await entriesAt(git, tree, added)).filter(({ mode }) => mode === SUBMODULE_MODE);
  return added.filter((path) => !pins.some((pin) => pin.path === path));
}
