// Where the operator has trunk checked out, and what they are doing there.
import { existsSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import type { ChangedFile } from "../core/changes/diff";
import { fingerprint } from "../system/fingerprint";
import type { Repository } from "./repository";

export type Checkout = {
  path: string;
  gitDir: string;
  /** Such as "rebase", while one is in progress. */
  operation: string | undefined;
  /** These change when the operator commits, switches branch or ends an operation. */
  stateFiles: string[];
};

const operations = {
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  BISECT_START: "bisect",
};

/** A rebase or a bisect detaches HEAD and notes here which branch it will come back to. */
const BRANCH_NOTES = ["rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"];

const textOf = (file: string): string =>
  existsSync(file) ? readFileSync(file, "utf8").trim() : "";

function gitDirOf(path: string): string | undefined {
  const dotGit = join(path, ".git");
  if (!existsSync(dotGit)) return undefined;
  return lstatSync(dotGit).isFile()
    ? resolve(path, textOf(dotGit).slice("gitdir: ".length))
    : dotGit;
}

/** The checkout that holds `branch`, leaving out those under `ownFolder`. */
export async function checkoutOf(
  repository: Repository,
  branch: string,
  ownFolder: string,
): Promise<Checkout | undefined> {
  const ref = `refs/heads/${branch}`;
  const listing = await repository.git.run(["worktree", "list", "--porcelain", "-z"]);
  for (const record of listing.split("\0\0").filter(Boolean)) {
    const [first = "", ...facts] = record.split("\0");
    const listed = resolve(first.slice("worktree ".length));
    // Where the git folder lies apart, as in a submodule, git lists that in the checkout's place.
    const path = listed === repository.gitDir ? repository.root : listed;
    const gitDir = facts.includes("bare") ? undefined : gitDirOf(path);
    if (gitDir === undefined || path.startsWith(ownFolder + sep)) continue;

    const notes = BRANCH_NOTES.map((name) => textOf(join(gitDir, name)));
    if (!facts.includes(`branch ${ref}`) && !notes.includes(ref) && !notes.includes(branch))
      continue;
    const [, operation] =
      Object.entries(operations).find(([name]) => existsSync(join(gitDir, name))) ?? [];
    const names = ["HEAD", "index", "index.lock", ...Object.keys(operations)];
    return { path, gitDir, operation, stateFiles: names.map((name) => join(gitDir, name)) };
  }
  return undefined;
}

/**
 * Returns a test of whether any checkout outside `ownFolder` has switched branch since this call.
 * The test starts no process, so it can be the very last thing before trunk moves.
 */
export function watchSwitches({ gitDir }: Repository, ownFolder: string): () => boolean {
  const linked = join(gitDir, "worktrees");
  const heads = (): string => {
    const others = (existsSync(linked) ? readdirSync(linked) : [])
      .map((name) => join(linked, name))
      .filter((folder) => {
        const dotGit = resolve(folder, textOf(join(folder, "gitdir")));
        return !dotGit.startsWith(ownFolder + sep);
      });
    return fingerprint([gitDir, ...others].map((folder) => join(folder, "HEAD")));
  };
  const before = heads();
  return () => heads() !== before;
}

/** Tracked files with changes that are staged or not, deletions included. */
export async function uncommittedPaths(
  repository: Repository,
  checkout: Checkout,
): Promise<Set<string>> {
  const args = ["status", "--porcelain", "-z", "--no-renames", "-uno", "--ignore-submodules"];
  const entries = await repository.git.in(checkout.path).list(args);
  return new Set(entries.map((entry) => entry.slice("XY ".length)));
}

/** The operator's files that landing these changes would overwrite. */
export function overlap(
  checkout: Checkout,
  uncommitted: Set<string>,
  files: ChangedFile[],
): string[] {
  const deleted = new Set(
    files.filter(({ status }) => status === "deleted").map(({ path }) => path),
  );
  // An untracked or ignored file may lie where the change puts a file, or one of its folders.
  const inTheWayOf = (path: string): string[] => {
    if (path === "." || deleted.has(path)) return [];
    const above = inTheWayOf(dirname(path));
    if (above.length > 0 || !existsSync(join(checkout.path, path))) return above;
    return lstatSync(join(checkout.path, path)).isDirectory() ? [] : [path];
  };
  const found = files.flatMap(({ path, status }) => {
    if (uncommitted.has(path)) return [path];
    return status === "added" ? inTheWayOf(path) : [];
  });
  return [...new Set(found)];
}

/** Paths whose index entry or file is not as `commit` has it. */
export async function pathsUnlike(
  repository: Repository,
  checkout: Checkout,
  commit: string,
): Promise<Set<string>> {
  // To look inside a submodule, git would run the filters of its config.
  const diff = ["diff", "--name-only", "-z", "--no-renames", "--ignore-submodules=dirty"];
  const differing = (...flags: string[]): Promise<string[]> =>
    repository.git.in(checkout.path).list([...diff, ...flags, commit, "--"]);
  return new Set((await Promise.all([differing(), differing("--cached")])).flat());
}
