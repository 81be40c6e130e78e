// Making, resetting and removing the engine's own worktrees.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { cp, mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { Refusal } from "../core/refusal";
import { despiteReadOnlyFolders, remove } from "../system/remove";
import { possibleSource, type Submodule, writeBaseline } from "./baseline";
import type { Git } from "./git";
import type { Repository } from "./repository";

export type Place = { path: string; gitDir: string };

const OWN_INDEX = "millwright-index";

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
    ],
  });
}

export function isWhole(place: Place): boolean {
  return existsSync(place.path) && existsSync(join(place.gitDir, "HEAD"));
}

const turns = new Map<string, Promise<unknown>>();

/** Git reads every worktree's folder when it adds one, and fails on a folder that is half made. */
function inTurn<T>({ gitDir }: Repository, work: () => Promise<T>): Promise<T> {
  const turn = (turns.get(gitDir) ?? Promise.resolve()).then(work, work);
  turns.set(gitDir, turn);
  return turn;
}

/** Makes an empty, detached worktree, replacing whatever is at `path`. It makes no branch. */
export function createWorktree(
  repository: Repository,
  path: string,
  commit: string,
): Promise<Place> {
  return inTurn(repository, async () => {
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
  return inTurn(repository, async () => {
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

/** Makes the worktree hold exactly `commit` and the `kept` paths, with HEAD at `head`. */
export async function resetWorktree(
  repository: Repository,
  place: Place,
  target: { commit: string; head: string; kept: string[] },
): Promise<void> {
  const git = gitFor(repository, place);
  await Promise.all([clearDebris(place), remove(join(place.path, ".git"))]);
  await writeFile(join(place.path, ".git"), `gitdir: ${place.gitDir}\n`);
  await Promise.all([
    despiteReadOnlyFolders(place.path, () => fill(git, target.commit, target.kept)),
    detach(git, place, target.head),
  ]);
  // Git compares the index's time with each file's, so the copy must keep it.
  await cp(join(place.gitDir, OWN_INDEX), join(place.gitDir, "index"), {
    preserveTimestamps: true,
  });
  const submodules = await fillSubmodules(repository, repository.root, place, git, target);
  const made = target.kept.flatMap((path) => possibleSource(place.path, path));
  writeBaseline(place.gitDir, { submodules, made, copies: [] });
}

export async function restoreTracked(
  repository: Repository,
  place: Place,
  commit: string,
): Promise<void> {
  await gitFor(repository, place).run(["read-tree", "--reset", "-u", commit]);
}

/** To look inside a submodule, git would read a config that an agent may have written. */
const ANY_DIFFERENCE = ["--quiet", "--ignore-submodules=dirty"];

async function indexHolds(git: Git, commit: string): Promise<boolean> {
  // Git takes a missing index for an empty one, and only a reset makes the file.
  if (!existsSync(git.env.GIT_INDEX_FILE ?? "")) return false;
  const { code } = await git.attempt(["diff-index", "--cached", ...ANY_DIFFERENCE, commit, "--"]);
  return code === 0;
}

async function fill(git: Git, commit: string, kept: string[]): Promise<void> {
  const clean = ["clean", "-ffdxq", ...kept.map((path) => `--exclude=${exactPattern(path)}`)];
  // A reviewer follows its builder, and the next builder follows both, onto the very same files.
  if (await indexHolds(git, commit)) {
    const results = await Promise.all([
      git.attempt(["diff-files", ...ANY_DIFFERENCE]),
      git.attempt(clean),
    ]);
    if (results.every(({ code }) => code === 0)) return;
  }
  await git.run(["read-tree", "--reset", "-u", commit]);
  await git.run(clean);
}

export function submoduleIndex(place: Place, folder: string): string {
  const name = createHash("sha256").update(folder).digest("hex").slice(0, 16);
  return join(place.gitDir, `${OWN_INDEX}-${name}`);
}

/**
 * Submodules are written out as plain files from the operator's own clones of them. That needs no
 * network and no change to the repository's config, and no URL in a change is ever fetched.
 */
async function fillSubmodules(
  repository: Repository,
  source: string,
  place: Place,
  git: Git,
  { commit, kept }: { commit: string; kept: string[] },
): Promise<Submodule[]> {
  const isDeclared = existsSync(join(git.cwd, ".gitmodules"));
  const submodules: Submodule[] = [];
  for (const entry of await git.list(["ls-tree", "-r", "-d", "-z", commit])) {
    const [, pinned, path] = /^160000 commit (\w+)\t(.+)$/s.exec(entry) ?? [];
    if (!pinned || !path) continue;
    const inside = { path: join(git.cwd, path), gitDir: join(source, path, ".git") };
    const clone = isDeclared && existsSync(inside.gitDir) ? inside.gitDir : null;
    submodules.push({ path, pinned, clone });
    if (clone === null) {
      // Git cleans nothing inside a submodule's folder.
      await remove(inside.path);
      await mkdir(inside.path);
      continue;
    }
    const index = submoduleIndex(place, inside.path);
    await Promise.all([remove(`${index}.lock`), remove(join(inside.path, ".git"))]);
    const subGit = gitFor(repository, inside, index);
    if ((await subGit.attempt(["cat-file", "-e", pinned])).code !== 0) {
      const because = `Your clone of the submodule ${path} lacks the commit that trunk pins.`;
      throw new Refusal(because, 'Run "git submodule update --recursive", then retry.');
    }
    await fill(subGit, pinned, kept);
    const target = { commit: pinned, kept };
    const inner = await fillSubmodules(repository, join(source, path), place, subGit, target);
    submodules.push(...inner.map((one) => ({ ...one, path: `${path}/${one.path}` })));
  }
  return submodules;
}

/** More loose files than this are an install, such as a node_modules that nothing ignores. */
const MOST_LOOSE_FILES = 200;

/** What a worktree holds beyond its commit. A folder stands for its files only if it is ignored. */
export async function untracked(repository: Repository, place: Place): Promise<string[]> {
  const pathsWith = async (detail: string): Promise<{ ignored: string[]; loose: string[] }> => {
    const args = [
      "status",
      "--porcelain",
      "-z",
      "--no-renames",
      "--ignore-submodules",
      "--ignored=matching",
      detail,
    ];
    const entries = await gitFor(repository, place).list(args);
    const marked = (mark: string): string[] =>
      entries
        .filter((entry) => entry.startsWith(mark))
        .map((entry) => entry.slice(mark.length).replace(/\/$/, ""));
    return { ignored: marked("!! "), loose: marked("?? ") };
  };
  const found = await pathsWith("-uall");
  const { ignored, loose } =
    found.loose.length > MOST_LOOSE_FILES ? await pathsWith("-unormal") : found;
  return [...ignored, ...loose];
}
