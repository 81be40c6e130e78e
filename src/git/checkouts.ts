// Where the operator has trunk checked out, and what they are doing there.
import { existsSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve, sep } from "node:path";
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
