import { realpathSync } from "node:fs";
import { join } from "node:path";
import which from "which";
import { type Obstacle, Refusal } from "../core/refusal";
import type { Tip } from "../core/tasks/task";
import { FileMemo } from "../system/fingerprint";
import { Git } from "./git";
import { globalConfigFiles } from "./programs/config";

/** Candidates need `merge-tree --write-tree`. */
const OLDEST_GIT = "2.38";

export type Repository = { git: Git; root: string; gitDir: string };

/** Finds the checkout that contains `folder`. Throws a refusal if there is none. */
export async function findRepository(folder: string, env: NodeJS.ProcessEnv): Promise<Repository> {
  if (!(await which("git", { path: env.PATH, nothrow: true }))) {
    throw new Refusal("git is not on the PATH.", `Install git ${OLDEST_GIT} or later.`);
  }
  const git = new Git(folder, env);
  const args = ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir"];
  const { code, stdout, stderr } = await git.attempt(args);
  const [root, gitDir] = stdout.split("\n");
  if (code !== 0 || !root || !gitDir) {
    throw new Refusal(
      `${folder} is not in a git checkout. git says: ${stderr.split("\n")[0]}`,
      'Go to your repository, or make one with "git init" and a first commit.',
    );
  }
  return { git: git.in(root), root: realpathSync(root), gitDir: realpathSync(gitDir) };
}

/** The remote's default branch, else a usual name, else the branch checked out, else any. */
export async function guessTrunk({ git }: Repository): Promise<string | undefined> {
  const format = "--format=%(refname)%00%(symref:lstrip=3)%00%(HEAD)";
  const refs = await git.run(["for-each-ref", format, "refs/heads", "refs/remotes/origin/HEAD"]);
  const rows = refs.split("\n").map((row) => row.split("\0"));
  const branchOf = ([ref]: string[]): string | undefined =>
    /^refs\/heads\/(.+)/.exec(ref ?? "")?.[1];
  const branches = rows.flatMap((row) => branchOf(row) ?? []);
  const remoteDefault = rows.find(([ref]) => ref === "refs/remotes/origin/HEAD")?.[1];
  const current = rows.filter((row) => row[2] === "*").map(branchOf);
  const preferred = [remoteDefault, "main", "master", "trunk", ...current, ...branches];
  return preferred.find((name) => name !== undefined && branches.includes(name));
}

/** A branch's name, or a whole ref. */
const refOf = (branch: string): string =>
  branch.startsWith("refs/") ? branch : `refs/heads/${branch}`;

/** The files that change when a branch moves. */
export function branchFiles({ gitDir }: Repository, branch: string): string[] {
  const names = [refOf(branch), "packed-refs", join("reftable", "tables.list")];
  return names.map((name) => join(gitDir, name));
}

export function hasRef({ git }: Repository, ref: string): boolean {
  return git.outputNow(["rev-parse", "--verify", "--quiet", ref]) !== undefined;
}

export async function readTip({ git }: Repository, branch: string): Promise<Tip | undefined> {
  const ref = refOf(branch);
  const { code, stdout } = await git.attempt([
    "rev-parse",
    `${ref}^{commit}`,
    `${ref}^{tree}`,
    "--",
  ]);
  const [commit, tree] = stdout.split("\n");
  return code === 0 && commit && tree ? { commit, tree } : undefined;
}

/** Throws if one of them names no commit. */
export async function tipsOf<const Names extends string[]>(
  git: Git,
  names: Names,
): Promise<{ [At in keyof Names]: Tip }> {
  const asked = names.flatMap((name) => [`${name}^{commit}`, `${name}^{tree}`]);
  const ids = (await git.run(["rev-parse", ...asked, "--"])).split("\n");
  const found = names.map((_, at) => ({ commit: ids[2 * at], tree: ids[2 * at + 1] }));
  return found as { [At in keyof Names]: Tip };
}

const tips = new FileMemo<{ tip?: Tip }>();

/** As `readTip`, but it starts no process unless the branch has moved. */
export async function knownTip(repository: Repository, branch: string): Promise<Tip | undefined> {
  const known = tips.get(branchFiles(repository, branch), () => ({}));
  return (known.tip ??= await readTip(repository, branch));
}

export function gitConfigFiles({ git, gitDir }: Repository): string[] {
  return [join(gitDir, "config"), ...globalConfigFiles(git.env)];
}

const identities = new FileMemo<{ found?: boolean }>();

export async function identityObstacle(repository: Repository): Promise<Obstacle | undefined> {
  const known = identities.get(gitConfigFiles(repository), () => ({}));
  known.found ||= (await repository.git.attempt(["var", "GIT_COMMITTER_IDENT"])).code === 0;
  if (known.found) return undefined;
  return {
    because: "git has no identity to commit with.",
    next: 'Set user.name and user.email with "git config --global".',
  };
}

const versions = new Map<string | undefined, string>();

/** One that is new enough is remembered for its PATH. */
export function gitVersion(git: Git): string | Obstacle {
  const said = versions.get(git.env.PATH) ?? git.outputNow(["version"], 5000)?.toString();
  const version = /\d+\.\d+\S*/.exec(said ?? "")?.[0];
  if (version && version.localeCompare(OLDEST_GIT, "en", { numeric: true }) >= 0) {
    versions.set(git.env.PATH, version);
    return version;
  }
  return {
    because: version ? `git ${version} is too old to land a change.` : "git did not answer.",
    next: `Install git ${OLDEST_GIT} or later, then retry. For Ubuntu 22.04 it is in ppa:git-core/ppa.`,
  };
}

export async function ignoredAmong({ git }: Repository, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const { stdout } = await git.attempt(["check-ignore", "--", ...paths]);
  return stdout.split("\n").filter(Boolean);
}
