// What of the operator's a move of trunk would overwrite in their checkout.
import { lstatSync, readdirSync, type Stats } from "node:fs";
import type { Git } from "../git";
import {
  ABSENT,
  type EntryChange,
  fileIn,
  foldersOf,
  isFileMode,
  QUOTED_PATHS,
  type RawPath,
  SUBMODULE,
  unquote,
} from "../entry-changes";

/** A link is not followed. */
export function statOf(file: Buffer): Stats | undefined {
  try {
    return lstatSync(file, { throwIfNoEntry: false });
  } catch {
    // A file is in the place of one of its folders, or no file can have such a name.
    return undefined;
  }
}

/** Changes when any of the files is written, replaced, made or removed. */
export function stateOfFiles(root: string, changes: EntryChange[]): string {
  const stateOf = ({ quoted }: EntryChange): unknown => {
    const stats = statOf(fileIn(root, unquote(quoted)));
    return stats && (stats.isDirectory() || [stats.ino, stats.size, stats.ctimeMs]);
  };
  return JSON.stringify(changes.map(stateOf));
}

/** Git's status passes over a file that is marked `skip-worktree` or `assume-unchanged`. */
async function hiddenEdits(git: Git, changes: EntryChange[]): Promise<string[]> {
  const tracked = changes.filter(({ oldMode }) => isFileMode(oldMode));
  if (tracked.length === 0) return [];
  const listing = await git.lines(["ls-files", "-v"], QUOTED_PATHS);
  const marked = new Set(listing.filter((line) => line[0] !== "H").map((line) => line.slice(2)));
  const present = tracked.filter(
    ({ quoted }) => marked.has(quoted) && statOf(fileIn(git.cwd, unquote(quoted)))?.isFile(),
  );
  if (present.length === 0) return [];
  const input = present.map(({ quoted }) => `${quoted}\n`).join("");
  const ids = await git.lines(["hash-object", "--stdin-paths"], { input });
  return present.filter(({ oldId }, at) => ids[at] !== oldId).map(({ quoted }) => quoted);
}

/** Tracked files with changes that are staged or not, deletions included. */
export async function uncommittedPaths(
  git: Git,
  changes: EntryChange[],
): Promise<{ paths: Set<RawPath>; staged: Set<RawPath> }> {
  const args = ["status", "--porcelain", "--no-renames", "-uno", "--ignore-submodules"];
  const [status, hidden] = await Promise.all([
    git.lines(args, QUOTED_PATHS),
    hiddenEdits(git, changes),
  ]);
  const pathOf = (line: string): RawPath => unquote(line.slice("XY ".length));
  return {
    paths: new Set([...status.map(pathOf), ...hidden.map(unquote)]),
    staged: new Set(status.filter((line) => line[0] !== " ").map(pathOf)),
  };
}

/** Paths whose index entry or file is not as `commit` has it. */
export async function pathsUnlike(git: Git, commit: string): Promise<Set<RawPath>> {
  // To look inside a submodule, git would run the filters of its config.
  const diff = ["diff", "--name-only", "--no-renames", "--ignore-submodules=dirty"];
  const differing = (...flags: string[]): Promise<string[]> =>
    git.lines([...diff, ...flags, commit, "--"], QUOTED_PATHS);
  return new Set((await Promise.all([differing(), differing("--cached")])).flat().map(unquote));
}

/** Everything but folders, at or under `path`. */
export function filesAt(root: string, path: RawPath): RawPath[] {
  const stats = statOf(fileIn(root, path));
  if (!stats?.isDirectory()) return stats ? [path] : [];
  const names = readdirSync(fileIn(root, path), "latin1");
  return names.flatMap((name) => filesAt(root, `${path}/${name}`));
}

/** Returns what gives the operator's files that one of these changes would overwrite. */
export function overlapIn(
  root: string,
  uncommitted: Set<RawPath>,
  changes: EntryChange[],
): (change: EntryChange) => RawPath[] {
  const leaving = new Set(
    changes.filter(({ oldMode }) => isFileMode(oldMode)).map(({ quoted }) => unquote(quoted)),
  );
  const inodeOf = (path: RawPath): number | undefined => statOf(fileIn(root, path))?.ino;
  const byLowerCase = new Map([...leaving].map((path) => [path.toLowerCase(), path]));
  // Where the file system ignores case, a file that is only renamed is found under its new name.
  const stays = (path: RawPath): boolean => {
    const twin = byLowerCase.get(path.toLowerCase());
    return !leaving.has(path) && (twin === undefined || inodeOf(twin) !== inodeOf(path));
  };
  return ({ quoted, oldMode, newMode }) => {
    const path = unquote(quoted);
    if (uncommitted.has(path)) return [path];
    if (isFileMode(oldMode) || newMode === ABSENT) return [];
    // An untracked or ignored file may lie where the change puts a file, or one of its folders.
    const isFolder = (one: RawPath): boolean | undefined =>
      statOf(fileIn(root, one))?.isDirectory();
    const above = foldersOf(path).find((folder) => isFolder(folder) === false);
    if (above !== undefined) return [above].filter(stays);
    return newMode === SUBMODULE && isFolder(path) ? [] : filesAt(root, path).filter(stays);
  };
}
