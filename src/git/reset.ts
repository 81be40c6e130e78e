import { cp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { despiteReadOnlyFolders, remove } from "../system/remove";
import { ambiguousFiles, possibleSource, writeBaseline } from "./baseline";
import { fill } from "./fill";
import { type Decrypted, prepareGitCrypt } from "./git-crypt";
import { despiteUnfetched } from "./lfs";
import type { Repository } from "./repository";
import { stashSign } from "./stashes";
import { fillSubmodules, submodulesIn } from "./submodules";
import { clearDebris, detach, gitFor, OWN_INDEX, type Place } from "./worktree";

export type Target = {
  commit: string;
  head: string;
  kept: string[];
  /** The commit underneath, which no agent has written, if that is not `head`. */
  trunk?: string;
  decrypted?: Decrypted;
};

/** Makes the worktree hold exactly `commit` and the `kept` paths, with HEAD at `head`. */
export async function resetWorktree(
  repository: Repository,
  place: Place,
  target: Target,
): Promise<void> {
  const { commit, trunk = target.head, decrypted = [] } = target;
  const index = join(place.gitDir, OWN_INDEX);
  await prepareGitCrypt(repository, { ...place, index }, { trunk, decrypted });
  const git = gitFor(repository, place);
  const write = (): Promise<void> =>
    despiteReadOnlyFolders(place.path, () => fill(git, commit, target.kept));
  await Promise.all([
    clearDebris(place),
    remove(join(place.path, ".git")),
    remove(stashSign(place)),
  ]);
  await writeFile(join(place.path, ".git"), `gitdir: ${place.gitDir}\n`);
  await Promise.all([
    despiteUnfetched(repository, { git, gitDir: place.gitDir, index }, { commit, trunk }, write),
    detach(git, place, target.head),
  ]);
  // Git compares the index's time with each file's, so the copy must keep it.
  await cp(index, join(place.gitDir, "index"), { preserveTimestamps: true });
  const submodules = await fillSubmodules(repository, place, target);
  const made = target.kept.flatMap((path) => [
    ...possibleSource(place.path, path),
    ...ambiguousFiles(place.path, path),
  ]);
  writeBaseline(place.gitDir, { submodules, made, copies: [] });
}

export async function restoreTracked(
  repository: Repository,
  place: Place,
  commit: string,
): Promise<void> {
  await gitFor(repository, place).run(["read-tree", "--reset", "-u", commit]);
  for (const { git, pinned } of submodulesIn(repository, place))
    await git?.run(["read-tree", "--reset", "-u", pinned]);
}
