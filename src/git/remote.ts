// A forge's copy of the repository. Nothing here moves one of the operator's refs, or overwrites what it has not seen.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Change } from "../core/tasks/task";
import { commitTree, type Conflict, mergeTrees } from "./changes";
import type { Git, GitResult } from "./git";
import { type Repository, tipsOf } from "./repository";

const SILENCE_MS = 5 * 60_000;

export type Remote = { url: string; token: string };

/** Where the engine keeps what it has fetched of a branch. */
export const upstreamRef = (branch: string): string => `refs/millwright/upstream/${branch}`;

/** As the operator wrote it. `git remote get-url` would apply their `insteadOf`. */
export async function remoteUrl({ git }: Repository, name: string): Promise<string | undefined> {
  const { stdout } = await git.attempt(["config", "--get", `remote.${name}.url`]);
  return stdout.trim() || undefined;
}

/** The token goes in the environment, for that address alone, and so into no file or command line. */
function reach(git: Git, { url, token }: Remote, args: string[]): Promise<GitResult> {
  const login = Buffer.from(`x-access-token:${token}`).toString("base64");
  const env = {
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `http.${url}.extraHeader`,
    GIT_CONFIG_VALUE_0: `Authorization: Basic ${login}`,
    GIT_ASKPASS: "",
    LC_ALL: "C",
  };
  const config = ["credential.helper=", "http.followRedirects=false"];
  return git.attempt(args, { env, config, timeoutMs: SILENCE_MS });
}

export function fetchBranch(
  git: Git,
  remote: Remote,
  branch: string,
  from = `refs/heads/${branch}`,
): Promise<GitResult> {
  const quiet = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
  const refspec = `+${from}:${upstreamRef(branch)}`;
  return reach(git, remote, ["fetch", ...quiet, "--no-prune", remote.url, refspec]);
}

/** With `replaces`, the commit need not follow that tip, but the branch must still be there. */
export type Push = { branch: string; commit: string; replaces?: string };

export async function pushBranch(
  { git, gitDir }: Repository,
  remote: Remote,
  { branch, commit, replaces }: Push,
): Promise<GitResult> {
  // It is the parent of the branch's next commit, however long that takes.
  await git.run(["update-ref", upstreamRef(branch), commit]);
  // LFS uploads from a hook, and hooks are off.
  if (existsSync(join(gitDir, "lfs", "objects"))) {
    const uploaded = await reach(git, remote, ["lfs", "push", remote.url, commit]);
    if (uploaded.code !== 0) return uploaded;
  }
  const alone = ["--quiet", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"];
  const ref = `refs/heads/${branch}`;
  const lease = replaces === undefined ? [] : [`--force-with-lease=${ref}:${replaces}`];
  return reach(git, remote, ["push", ...alone, ...lease, remote.url, `${commit}:${ref}`]);
}

/** It does nothing if the branch has moved on from `commit`. */
export async function deleteBranch(
  git: Git,
  remote: Remote,
  { branch, commit }: { branch: string; commit: string },
): Promise<void> {
  const ref = `refs/heads/${branch}`;
  await reach(git, remote, ["push", `--force-with-lease=${ref}:${commit}`, remote.url, `:${ref}`]);
}

export async function forgetBranch(git: Git, branch: string): Promise<void> {
  await git.run(["update-ref", "-d", upstreamRef(branch)]);
}

/** False too when git does not have `commit`. */
export async function contains(git: Git, tip: string, commit: string): Promise<boolean> {
  return (await git.attempt(["merge-base", "--is-ancestor", commit, tip])).code === 0;
}

/** All of a branch's changes, as one commit on its latest trunk commit. */
export async function branchChange(git: Git, tip: string, trunk: string): Promise<Change> {
  const [own, base] = await tipsOf(git, [tip, await git.run(["merge-base", tip, trunk])]);
  return commitTree(git, { tree: own.tree, base }, "branch");
}

/** A branch's next commit would have these parents, so that it only ever grows. */
export async function parentsFor(git: Git, { base }: Change, tip?: string): Promise<string[]> {
  if (tip === undefined) return [base.commit];
  return (await contains(git, tip, base.commit)) ? [tip] : [tip, base.commit];
}

/** Joins work that began at the branch's tip `since` with what others have pushed after that. */
export async function joinBranch(
  git: Git,
  work: Change,
  { since, tip, trunk }: { since: string | undefined; tip: string; trunk: string },
): Promise<{ change: Change; conflict?: Conflict }> {
  const ours = await commitTree(git, work, "ours", await parentsFor(git, work, since));
  const { tree, conflict } = await mergeTrees(git, ["the branch", tip], ["this task", ours.commit]);
  const both = await commitTree(git, { ...work, tree }, "both", [tip, ours.commit]);
  return { change: await branchChange(git, both.commit, trunk), conflict };
}

/**
 * Trunk before a merge that put the branch's commits on it one by one, which keeps their authors'
 * dates. Undefined if the merge made a single commit.
 */
export async function trunkBeforeRebase(
  git: Git,
  { merged, head, base }: { merged: string; head: string; base: string },
): Promise<string | undefined> {
  const stamps = (...args: string[]): Promise<string[]> =>
    git.lines(["log", "--no-show-signature", "--format=%at %ae %s", ...args, "--"]);
  const own = await stamps("--no-merges", head, `^${base}`);
  const landed = await stamps("--first-parent", `--max-count=${own.length}`, merged);
  const foreign = landed.findIndex((stamp) => !own.includes(stamp));
  const count = foreign === -1 ? landed.length : foreign;
  return count > 1 ? git.run(["rev-parse", `${merged}~${count}`]) : undefined;
}
