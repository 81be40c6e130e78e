// A commit holds only a submodule's pin, so edits inside one are found here and reported.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { isOutputFile } from "../core/changes/build-output";
import type { Loss } from "../core/changes/losses";
import { foldersOf, pathsInside } from "../core/paths";
import { remove } from "../system/remove";
import type { Submodule } from "./baseline";
import { isPlaceholder, statsAt } from "./disk";
import { type Git, LITERAL_PATHS } from "./git";
import { hiddenSource } from "./hidden-source";
import type { Repository } from "./repository";
import { cloneOf, gitForSubmodule, submoduleIndex } from "./submodules";
import { entriesAt, SUBMODULE_MODE } from "./tree-entries";
import type { Place } from "./worktree";

const DIFF = ["diff", "--no-ext-diff", "--no-textconv", "--no-renames", "--ignore-submodules"];
const MAX_NAMED_PATHS = 50;

type Job = {
  repository: Repository;
  place: Place;
  sinceMs: number;
  /** The places that set-up made, and those of their files that could be taken for source. */
  kept: string[];
  made: string[];
};

const cloneFor = ({ repository }: Job, { path, isFilled }: Submodule): string | undefined =>
  isFilled ? cloneOf(repository, path) : undefined;

/** The objects of a clone that the builder made there. Its config is never read. */
function objectsIn(folder: string): string | undefined {
  const own = join(folder, ".git");
  const stats = statsAt(own);
  if (!stats?.isFile()) return stats && join(own, "objects");
  return resolve(folder, readFileSync(own, "utf8").replace("gitdir: ", "").trim(), "objects");
}

/** Git for the submodule's folder, with an index that holds what was there to begin with. */
async function gitInside(job: Job, submodule: Submodule): Promise<Git> {
  const { repository, place } = job;
  const { path, pinned } = submodule;
  const clone = cloneFor(job, submodule);
  const index = submoduleIndex(place, path);
  await remove(`${index}.lock`);
  const git = gitForSubmodule(repository, place, path, clone ?? place.gitDir);
  const objects = clone ? undefined : objectsIn(git.cwd);
  if (objects) git.env.GIT_ALTERNATE_OBJECT_DIRECTORIES = objects;
  if (!clone) await remove(index);
  // It keeps what the index knows of each file, so that git need not read them all.
  if (clone ?? objects) await git.attempt(["read-tree", "--reset", pinned]);
  return git;
}

async function editsIn(job: Job, submodule: Submodule): Promise<Loss[]> {
  const { path: folder, pinned, isFilled } = submodule;
  const clone = cloneFor(job, submodule);
  if (!statsAt(job.place.path, folder)?.isDirectory())
    return [{ kind: "submodule", paths: [folder] }];
  const git = await gitInside(job, submodule);
  const search = { base: pinned, tree: pinned, excludes: [], isNew: () => true };
  const [differing, untracked, hidden] = await Promise.all([
    git.list([...DIFF, "--name-only", "-z"]),
    git.list(["ls-files", "-z", "--others", "--exclude-standard"]),
    clone ? hiddenSource(git, search) : [],
  ]);
  const isTouched = (path: string): boolean =>
    (statsAt(git.cwd, path)?.ctimeMs ?? Infinity) > job.sinceMs;
  const [kept, made] = [
    new Set(pathsInside(folder, job.kept)),
    new Set(pathsInside(folder, job.made)),
  ];
  const isBuilders = (path: string): boolean => {
    // With no clone, the submodule's own files are untracked too, and only their times tell.
    if (clone && made.has(path)) return false;
    const mayBeOld =
      [...foldersOf(path), path].some((one) => kept.has(one)) || (isFilled && !clone);
    return !mayBeOld || isTouched(path);
  };
  const deleted = clone ? [] : [...made].filter((path) => !statsAt(git.cwd, path));
  // A file can differ from its commit untouched, where git would now normalise its line ends.
  const edited = [...differing.filter(isTouched), ...deleted];
  const added = [...untracked, ...hidden].filter(
    (path) =>
      isBuilders(path) && !isOutputFile(path) && !isPlaceholder(path, statsAt(git.cwd, path)),
  );
  if (edited.length + added.length === 0) return [];

  const files = added.filter((path) => !path.endsWith("/"));
  if (files.length > 0) {
    const args = [
      "add",
      "--intent-to-add",
      "--force",
      "--pathspec-from-file=-",
      "--pathspec-file-nul",
    ];
    await git.attempt(args, { ...LITERAL_PATHS, input: files.join("\0"), isRaw: true });
  }
  const patch = await git.run([...DIFF, "--no-color", "--binary"], { isRaw: true });
  const options = { input: `${patch}\n`, isRaw: true };
  const blob = await job.repository.git.run(["hash-object", "-w", "--stdin"], options);
  const paths = [...edited, ...added].slice(0, MAX_NAMED_PATHS).map((path) => `${folder}/${path}`);
  return [{ kind: "submodule", paths, shownBy: `git show ${blob}` }];
}

async function cloneHas(job: Job, submodule: Submodule, commit: string): Promise<boolean> {
  const { repository } = job;
  const clone = cloneFor(job, submodule);
  if (!clone) return false;
  const git = repository.git.in(repository.root, { env: { GIT_DIR: clone } });
  return (await git.attempt(["cat-file", "-e", commit])).code === 0;
}

/**
 * `git`'s index holds the snapshot `tree`. A pin there that names a commit made in the worktree is put
 * back, since nobody else could ever fetch that commit.
 */
export async function submoduleLosses(
  job: Job & { git: Git; tree: string },
  submodules: Submodule[],
): Promise<Loss[]> {
  const tops = submodules.filter(
    ({ path }) => !submodules.some((one) => path.startsWith(`${one.path}/`)),
  );
  const pins = await entriesAt(
    job.git,
    job.tree,
    tops.map(({ path }) => path),
  );
  const losses: Loss[] = [];
  for (const top of tops) {
    const pin = pins.find(({ path, mode }) => path === top.path && mode === SUBMODULE_MODE)?.id;
    // The change removes the submodule.
    if (pin === undefined) continue;
    const isSound = pin === top.pinned || (await cloneHas(job, top, pin));
    const found = await editsIn(job, isSound ? { ...top, pinned: pin } : top);
    if (!isSound) {
      const input = `${SUBMODULE_MODE} ${top.pinned}\t${top.path}\0`;
      await job.git.run(["update-index", "-z", "--index-info"], { input });
      if (found.length === 0) found.push({ kind: "submodule", paths: [top.path] });
    }
    for (const inner of submodules.filter(({ path }) => path.startsWith(`${top.path}/`)))
      found.push(...(await editsIn(job, inner)));
    losses.push(...found);
  }
  return losses;
}
