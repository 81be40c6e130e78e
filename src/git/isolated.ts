// A repository that holds one commit's history and nothing else, and does not say where it came from.
import { existsSync } from "node:fs";
import { cp, mkdir } from "node:fs/promises";
import { join } from "node:path";
import { remove } from "../system/remove";
import { copyList } from "./copy-list";
import { Git } from "./git";
import type { Repository } from "./repository";

const SHA_1_LENGTH = 40;
const SETTINGS = {
  "core.logAllRefUpdates": "false",
  "user.name": "Millwright",
  "user.email": "millwright@localhost",
};

/** Git gives nothing out of a partial clone that lacks some of it. */
export async function lacksHistory({ git }: Repository, commit: string): Promise<boolean> {
  const isPartial = (await git.settings()).some(({ key }) =>
    /\.(promisor|partialclone)$/.test(key),
  );
  return (
    isPartial &&
    (await git.run(["rev-list", "--objects", "--quiet", "--missing=print", commit])) !== ""
  );
}

/** With a branch, the tags of that history come too, since some builds take their version from them. */
export async function fetchCommit(
  { git }: Repository,
  source: Repository,
  commit: string,
  branch?: string,
): Promise<void> {
  const flags = [
    "--no-write-fetch-head",
    "--update-head-ok",
    "--update-shallow",
    "--no-recurse-submodules",
  ];
  const wanted = branch === undefined ? commit : `${commit}:refs/heads/${branch}`;
  // Earlier versions of the protocol give only what a ref names.
  await git.run(["fetch", ...flags, source.gitDir, wanted], { config: ["protocol.version=2"] });
}

/** It replaces whatever is at `root`, and checks nothing out. */
export async function isolatedCopy(
  source: Repository,
  root: string,
  { commit, branch }: { commit: string; branch: string },
): Promise<Repository> {
  await remove(root);
  await mkdir(root, { recursive: true });
  const copy = { git: new Git(root, source.git.env), root, gitDir: join(root, ".git") };
  const format = commit.length === SHA_1_LENGTH ? "sha1" : "sha256";
  await copy.git.run(["init", `--initial-branch=${branch}`, `--object-format=${format}`]);
  for (const setting of Object.entries(SETTINGS)) await copy.git.run(["config", ...setting]);
  await fetchCommit(copy, source, commit, branch);
  return copy;
}

/** The untracked files that a config's `copy` names. */
export async function copyUntracked(
  source: Repository,
  { root }: Repository,
  entries: string[],
): Promise<void> {
  for (const path of (await copyList(source, entries)).files)
    if (!existsSync(join(root, path)))
      await cp(join(source.root, path), join(root, path), { recursive: true, dereference: true });
}
