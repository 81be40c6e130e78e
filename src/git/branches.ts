// The operator's branches, and how each stands to its remote. Commands call these inside a transaction,
// so they are synchronous.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { FileMemo } from "../system/fingerprint";
import type { Repository } from "./repository";

/** In commits, as of the operator's last fetch. */
export type Divergence = { upstream: string; ahead: number; behind: number };

/** The whole process waits meanwhile, so a git that hangs must not hold the other projects. */
const TIMEOUT_MS = 5000;

function linesOf({ git }: Repository, args: string[]): string[] {
  return (git.outputNow(args, TIMEOUT_MS)?.toString() ?? "").split("\n").filter(Boolean);
}

/** The local branches, or those fetched from `remote`. The latest to get a commit is first. */
export function branchNames(repository: Repository, remote?: string): string[] {
  const folder = remote === undefined ? "refs/heads/" : `refs/remotes/${remote}/`;
  const args = ["for-each-ref", "--sort=-committerdate", "--format=%(refname)", folder];
  return linesOf(repository, args)
    .map((ref) => ref.slice(folder.length))
    .filter((name) => name !== "HEAD");
}

/** Undefined if HEAD is detached. */
export function currentBranch(repository: Repository): string | undefined {
  const [ref] = linesOf(repository, ["symbolic-ref", "--quiet", "HEAD"]);
  return ref?.replace(/^refs\/heads\//, "");
}

const packed = new FileMemo<boolean>();

/** False only where it is certain, which spares a repository with no remote the git processes. */
function mayHaveFetched({ gitDir }: Repository): boolean {
  if (["refs/remotes", "reftable"].some((name) => existsSync(join(gitDir, name)))) return true;
  const file = join(gitDir, "packed-refs");
  return packed.get(
    [file],
    () => existsSync(file) && readFileSync(file).includes(" refs/remotes/"),
  );
}

/** Compares a branch with its namesake on `remote`, or with the remote branch that it tracks. */
export function divergenceOf(
  repository: Repository,
  branch: string,
  { remote, prefersTracked }: { remote: string; prefersTracked: boolean },
): Divergence | undefined {
  if (!mayHaveFetched(repository)) return undefined;
  const own = `refs/heads/${branch}`;
  const [tracked] = prefersTracked
    ? linesOf(repository, ["for-each-ref", "--format=%(upstream)", own])
    : [];
  const ref = tracked?.startsWith("refs/remotes/") ? tracked : `refs/remotes/${remote}/${branch}`;
  const args = ["rev-list", "--left-right", "--count", `${own}...${ref}`, "--"];
  const [ahead, behind] = linesOf(repository, args)[0]?.split("\t").map(Number) ?? [];
  if (ahead === undefined || behind === undefined) return undefined;
  return { upstream: ref.slice("refs/remotes/".length), ahead, behind };
}
