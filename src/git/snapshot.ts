// Turns a worktree's files into a tree, and reports any of the builder's work that the tree lacks.
import { chmodSync, existsSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Loss } from "../core/changes/losses";
import { readBaseline, textDigest, writeBaseline } from "./baseline";
import { isPlaceholder, namesIn, onDisk, statsAt } from "./disk";
import type { Git } from "./git";
import { forcedFiles, hiddenSource } from "./hidden-source";
import type { Repository } from "./repository";
import { stashLosses } from "./stashes";
import { submoduleLosses } from "./submodule-edits";
import { submodulesIn, unpinnedSubmodules } from "./submodules";
import { clearDebris, detach, exactPattern, gitFor, type Place } from "./worktree";

/** `kept` is what set-up made, and `copied` what came from the operator's checkout. */
type Contents = { base: string; kept: string[]; copied: string[] };

const LIST_NEW = ["ls-files", "-z", "--others", "--exclude-standard"];
const EXACT_CASE = ["core.ignoreCase=false"];

/**
 * A file committed with CRLF before .gitattributes called it text looks modified though nobody has
 * touched it. Returns such files as entries for the index.
 */
async function untouchedEntries(git: Git): Promise<string[]> {
  if (!existsSync(join(git.cwd, ".gitattributes"))) return [];
  // Unlike diff-files, this leaves out a file that differs only in its time.
  const args = ["diff", "--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules"];
  const listing = await git.run(args, { config: ["diff.autoRefreshIndex=true"] });
  const modified = [...listing.matchAll(/:(100\d{3}) \1 (\w+) \w+ M\0([^\0\n"]+)\0/g)];
  if (modified.length === 0) return [];
  const input = modified.map(([, , , path]) => `${path}\n`).join("");
  const blobs = await git.lines(["hash-object", "--no-filters", "--stdin-paths"], {
    input,
    isRaw: true,
  });
  return modified.flatMap(([, mode, blob, path], at) =>
    blob === blobs[at] ? `${mode} ${blob}\t${path}\0` : [],
  );
}

async function isSet(git: Git, key: string, value: string): Promise<boolean> {
  return (await git.settings()).findLast((setting) => setting.key === key)?.value === value;
}

/** The operator's `core.fileMode` describes the disk that their checkout is on, which may be another. */
async function modeSettings(repository: Repository, place: Place): Promise<string[]> {
  if (!(await isSet(repository.git, "core.filemode", "false"))) return [];
  const probe = `${place.path}.mode`;
  writeFileSync(probe, "");
  try {
    const keeps = (mode: number): boolean => {
      chmodSync(probe, mode);
      return (statSync(probe).mode & 0o777) === mode;
    };
    return keeps(0o755) && keeps(0o644) ? ["core.fileMode=true"] : [];
  } catch {
    return [];
  } finally {
    rmSync(probe);
  }
}

/** `git add` would run `git status` in each submodule, under a config that is not ours. Only its pin counts. */
async function addTracked(git: Git, config: string[], submodules: string[]): Promise<void> {
  const untouched = await untouchedEntries(git);
  const tops = submodules.filter((path) => !submodules.some((one) => path.startsWith(`${one}/`)));
  await git.run(["add", "--update", ...tops.map((path) => `:(exclude,literal)${path}`)], {
    config,
  });
  if (tops.length > 0) await git.run(["update-index", "--", ...tops]);
  if (untouched.length > 0)
    await git.run(["update-index", "-z", "--index-info"], { input: untouched.join("") });
}

/** Returns those whose names git refuses, such as `.GIT`. It passes over them and still succeeds. */
async function addFiles(git: Git, files: string[], modes: string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const options = { input: `${files.join("\0")}\0`, config: [...modes, ...EXACT_CASE] };
  const args = ["update-index", "--add", "--replace", "-z", "--stdin"];
  const { code, stderr } = await git.attempt(args, options);
  if (code !== 0) throw new Error(`git update-index failed: ${stderr.trim()}`);
  if (stderr === "") return [];
  const tracked = new Set(await git.list(["ls-files", "-z"]));
  return files.filter((path) => !tracked.has(path));
}

/** Where git ignores case, it does not see a file or folder renamed only in that. Returns the new names. */
async function takeRecased(git: Git, excludes: string[]): Promise<string[]> {
  const [tracked, untracked] = await Promise.all([
    git.list(["ls-files", "-z"]),
    git.list([...LIST_NEW, ...excludes], { config: EXACT_CASE }),
  ]);
  const byLowerCase = new Map(tracked.map((path) => [path.toLowerCase(), path]));
  const recased = untracked.filter((path) => byLowerCase.has(path.toLowerCase()));
  const isThere = (path: string): boolean =>
    path.split("/").every((name, at, all) => namesIn(git.cwd, ...all.slice(0, at)).includes(name));
  const gone = recased
    .flatMap((path) => byLowerCase.get(path.toLowerCase()) ?? [])
    .filter((path) => !isThere(path));
  if (gone.length > 0) {
    const options = { input: `${gone.join("\0")}\0`, config: EXACT_CASE };
    await git.run(["update-index", "--force-remove", "-z", "--stdin"], options);
  }
  return recased;
}

/** Git lists a nested repository, as a project generator makes, as a folder and drops its files. */
async function newFiles(git: Git, excludes: string[]): Promise<string[]> {
  const paths = await git.list([...LIST_NEW, ...excludes]);
  const nested = paths.filter((path) => path.endsWith("/") && statsAt(git.cwd, path, ".git"));
  for (const path of nested) rmSync(onDisk(git.cwd, path, ".git"), { recursive: true });
  return nested.length > 0 ? newFiles(git, excludes) : paths;
}

type Staged = { git: Git; excludes: string[]; modes: string[]; refused: string[]; tree: string };

async function stage(repository: Repository, place: Place, contents: Contents): Promise<Staged> {
  const git = gitFor(repository, place);
  await clearDebris(place);
  const excludes = contents.kept.map((path) => `--exclude=${exactPattern(path)}`);
  const modes = await modeSettings(repository, place);
  const submodules = submodulesIn(repository, place).map(({ path }) => path);
  await Promise.all([addTracked(git, modes, submodules), detach(git, place, contents.base)]);

  const ignoresCase = await isSet(repository.git, "core.ignorecase", "true");
  const recased = ignoresCase ? await takeRecased(git, excludes) : [];
  const isCopy = new Set(contents.copied);
  const files = [...recased, ...(await newFiles(git, excludes))].filter(
    (path) => !isCopy.has(path) && !isPlaceholder(path, statsAt(place.path, path)),
  );
  const refused = await addFiles(git, files, modes);
  return { git, excludes, modes, refused, tree: await git.run(["write-tree"]) };
}

/** The tree of the files as they lie in the worktree, less what is ignored, `kept` or `copied`. */
export async function snapshotTree(
  repository: Repository,
  place: Place,
  contents: Contents,
): Promise<string> {
  return (await stage(repository, place, contents)).tree;
}

export type Snapshot = { tree: string; losses: Loss[] };

/** As `snapshotTree`, plus the ignored source that it would leave out, and a list of the losses. */
export async function snapshotWork(
  repository: Repository,
  place: Place,
  contents: Contents,
): Promise<Snapshot> {
  const { git, excludes, modes, refused, tree } = await stage(repository, place, contents);
  const baseline = readBaseline(place.gitDir);
  const { made = [], copies = [], submodules = [], atMs: sinceMs = 0 } = baseline ?? {};
  const given = new Set([...made, ...contents.copied]);
  const { base, kept } = contents;
  const isKept = (path: string): boolean => kept.some((one) => `${path}/`.startsWith(`${one}/`));
  const mayBeSetUps = (path: string): boolean => !baseline && isKept(path);
  const isNew = (path: string): boolean =>
    !given.has(path) && !mayBeSetUps(path) && !isPlaceholder(path, statsAt(place.path, path));
  // The baseline does not list what set-up made that is plainly output.
  const isOldOutput = (path: string): boolean =>
    isKept(path) && (statsAt(place.path, path)?.ctimeMs ?? 0) <= sinceMs;

  const [source, forced, unpinned, stashed] = await Promise.all([
    hiddenSource(git, { base, tree, excludes, isNew }),
    forcedFiles(git, place, sinceMs),
    statsAt(place.path, ".gitmodules") ? unpinnedSubmodules(git, base, tree) : [],
    baseline ? stashLosses(repository.git, place, { base, sinceMs }) : [],
  ]);
  const found = [
    ...new Set([...source, ...forced.filter((path) => isNew(path) && !isOldOutput(path))]),
  ];
  const hidden = [...new Set([...(baseline?.hidden ?? []), ...found])];
  if (baseline && found.length > 0) writeBaseline(place.gitDir, { ...baseline, hidden });
  refused.push(...(await addFiles(git, found, modes)));
  const inSubmodules = await submoduleLosses(
    { repository, place, sinceMs, kept, made, git, tree },
    submodules,
  );
  const edited = copies.filter(([path, was]) => (textDigest(place.path, path) ?? was) !== was);
  const losses = [
    ...hidden.map((path): Loss => ({ kind: "ignored", paths: [path] })),
    ...refused.map((path): Loss => ({ kind: "name", paths: [path] })),
    ...edited.map(([path]): Loss => ({ kind: "copy", paths: [path] })),
    ...inSubmodules,
    ...unpinned.map((path): Loss => ({ kind: "new-submodule", paths: [path] })),
    ...stashed,
  ];
  return { tree: losses.length > 0 ? await git.run(["write-tree"]) : tree, losses };
}
