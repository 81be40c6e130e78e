// Where the operator has trunk checked out, and what they are doing there.
import { existsSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { fingerprint } from "../system/fingerprint";
import { real } from "../system/paths";
import type { Repository } from "./repository";

export type Checkout = {
  path: string;
  gitDir: string;
  /** Such as "rebase", while one is in progress. */
  operation: string | undefined;
  /** These change when the operator commits, switches branch or ends an operation. */
  stateFiles: string[];
};

/** Git's record says that the branch is checked out here, but the folder has been moved or deleted. */
export type MissingCheckout = { missingFrom: string; stateFiles: string[] };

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

function isCheckoutFor(path: string, gitDir: string): boolean {
  const dotGit = join(path, ".git");
  if (!existsSync(dotGit)) return false;
  const own = lstatSync(dotGit).isFile()
    ? resolve(path, textOf(dotGit).slice("gitdir: ".length))
    : dotGit;
  return real(own) === real(gitDir);
}

/** The git folder of each linked worktree, and where it says that the worktree is. */
function linkedRecords(gitDir: string): { gitDir: string; path: string }[] {
  const linked = join(gitDir, "worktrees");
  return (existsSync(linked) ? readdirSync(linked) : [])
    .map((name) => join(linked, name))
    .map((own) => ({ gitDir: own, path: dirname(resolve(own, textOf(join(own, "gitdir")))) }));
}

/** The checkout that holds `branch`, leaving out those under `ownFolder`. */
export async function checkoutOf(
  repository: Repository,
  branch: string,
  ownFolder: string,
): Promise<Checkout | MissingCheckout | undefined> {
  const ref = `refs/heads/${branch}`;
  const listing = await repository.git.run(["worktree", "list", "--porcelain", "-z"]);
  const linked = linkedRecords(repository.gitDir);
  for (const [at, record] of listing.split("\0\0").filter(Boolean).entries()) {
    const [first = "", ...facts] = record.split("\0");
    const listed = resolve(first.slice("worktree ".length));
    if (facts.includes("bare") || listed.startsWith(ownFolder + sep)) continue;
    // Git lists the main checkout first.
    const gitDir =
      at === 0 ? repository.gitDir : linked.find(({ path }) => real(path) === real(listed))?.gitDir;
    if (gitDir === undefined) continue;

    const notes = BRANCH_NOTES.map((name) => textOf(join(gitDir, name)));
    if (!facts.includes(`branch ${ref}`) && !notes.includes(ref) && !notes.includes(branch))
      continue;
    const names = ["HEAD", "index", "index.lock", ...Object.keys(operations)];
    const stateFiles = names.map((name) => join(gitDir, name));
    // Git lists the wrong folder after a plain `mv`, and where the git folder lies apart, as in a submodule.
    const path = [repository.root, listed].find((folder) => isCheckoutFor(folder, gitDir));
    if (path === undefined) {
      const pointers = [join(gitDir, "gitdir"), join(listed, ".git")];
      return { missingFrom: listed, stateFiles: [...stateFiles, ...pointers] };
    }
    const [, operation] =
      Object.entries(operations).find(([name]) => existsSync(join(gitDir, name))) ?? [];
    return { path, gitDir, operation, stateFiles };
  }
  return undefined;
}

/**
 * Returns a test of whether any checkout outside `ownFolder` has switched branch since this call.
 * The test starts no process, so it can be the very last thing before trunk moves.
 */
export function watchSwitches({ gitDir }: Repository, ownFolder: string): () => boolean {
  const heads = (): string => {
    const others = linkedRecords(gitDir)
      .filter(({ path }) => !path.startsWith(ownFolder + sep))
      .map((record) => record.gitDir);
    return fingerprint([gitDir, ...others].map((folder) => join(folder, "HEAD")));
  };
  const before = heads();
  return () => heads() !== before;
}
