// Finds the operator's files that moving trunk would overwrite in their checkout.
import { foldersOf } from "../../core/paths";
import { namesIn, statsAt } from "../disk";
import { ABSENT, type EntryChange, isFileMode, SUBMODULE } from "../entry-changes";
import type { Git } from "../git";

/** Changes when any of the files is written, replaced, made or removed. */
export function stateOfFiles(root: string, changes: EntryChange[]): string {
  const stateOf = ({ path }: EntryChange): unknown => {
    const stats = statsAt(root, path);
    return stats && (stats.isDirectory() || [stats.ino, stats.size, stats.ctimeMs]);
  };
  return JSON.stringify(changes.map(stateOf));
}

/** Git's status passes over a file that is marked `skip-worktree` or `assume-unchanged`. */
async function hiddenEdits(git: Git, changes: EntryChange[]): Promise<string[]> {
  const tracked = changes.filter(({ oldMode }) => isFileMode(oldMode));
  if (tracked.length === 0) return [];
  const listing = await git.list(["ls-files", "-v", "-z"]);
  const marked = new Set(listing.filter((line) => line[0] !== "H").map((line) => line.slice(2)));
  const present = tracked.filter(
    ({ path }) => marked.has(path) && statsAt(git.cwd, path)?.isFile(),
  );
  if (present.length === 0) return [];
  // Git reads one name per line, and undoes C-style quoting.
  const escaped = (name: string): string =>
    name.replaceAll(/["\\]/g, "\\$&").replaceAll("\n", "\\n");
  const input = present.map(({ path }) => `"${escaped(path)}"\n`).join("");
  const ids = await git.lines(["hash-object", "--stdin-paths"], { input, isRaw: true });
  return present.filter(({ oldId }, at) => ids[at] !== oldId).map(({ path }) => path);
}

/** Tracked files with changes that are staged or not, deletions included. */
export async function uncommittedPaths(
  git: Git,
  changes: EntryChange[],
): Promise<{ paths: Set<string>; staged: Set<string> }> {
  const args = ["status", "--porcelain", "-z", "--no-renames", "-uno", "--ignore-submodules"];
  const [status, hidden] = await Promise.all([git.list(args), hiddenEdits(git, changes)]);
  const pathOf = (line: string): string => line.slice("XY ".length);
  return {
    paths: new Set([...status.map(pathOf), ...hidden]),
    staged: new Set(status.filter((line) => line[0] !== " ").map(pathOf)),
  };
}

/** Paths whose index entry or file is not as `commit` has it. */
export async function pathsUnlike(git: Git, commit: string): Promise<Set<string>> {
  // To look inside a submodule, git would run the filters of its config.
  const diff = ["diff", "--name-only", "-z", "--no-renames", "--ignore-submodules=dirty"];
  const differing = (...flags: string[]): Promise<string[]> =>
    git.list([...diff, ...flags, commit, "--"]);
  return new Set((await Promise.all([differing(), differing("--cached")])).flat());
}

/** Everything but folders, at or under `path`. */
export function filesAt(root: string, path: string): string[] {
  const stats = statsAt(root, path);
  if (!stats?.isDirectory()) return stats ? [path] : [];
  return namesIn(root, path).flatMap((name) => filesAt(root, `${path}/${name}`));
}

/** Returns a function that lists the operator's files which these changes would overwrite. */
export function overlapIn(
  root: string,
  uncommitted: Set<string>,
  changes: EntryChange[],
): (change: EntryChange) => string[] {
  const leaving = new Set(
    changes.filter(({ oldMode }) => isFileMode(oldMode)).map(({ path }) => path),
  );
  const inodeOf = (path: string): number | undefined => statsAt(root, path)?.ino;
  const byLowerCase = new Map([...leaving].map((path) => [path.toLowerCase(), path]));
  // Where the file system ignores case, a file that is only renamed is found under its new name.
  const stays = (path: string): boolean => {
    const twin = byLowerCase.get(path.toLowerCase());
    return !leaving.has(path) && (twin === undefined || inodeOf(twin) !== inodeOf(path));
  };
  return ({ path, oldMode, newMode }) => {
    if (uncommitted.has(path)) return [path];
    if (isFileMode(oldMode) || newMode === ABSENT) return [];
    // An untracked or ignored file may lie where the change puts a file, or one of its folders.
    const isFolder = (one: string): boolean | undefined => statsAt(root, one)?.isDirectory();
    const above = foldersOf(path).find((folder) => isFolder(folder) === false);
    if (above !== undefined) return [above].filter(stays);
    return newMode === SUBMODULE && isFolder(path) ? [] : filesAt(root, path).filter(stays);
  };
}
