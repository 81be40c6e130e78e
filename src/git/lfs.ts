// LFS files whose content the operator's clone has never fetched. They stay pointers, as in the checkout.
import { existsSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { messageOf, unlessBroken } from "../core/refusal";
import { remove } from "../system/remove";
import type { Git } from "./git";
import type { Repository } from "./repository";

/** In a worktree's git folder: the ids of the objects for which it holds a pointer. */
const POINTERS = "millwright-lfs-pointers";

const idsSchema = z.array(z.string());

function hasObject({ gitDir }: Repository, id: string): boolean {
  return existsSync(join(gitDir, "lfs", "objects", id.slice(0, 2), id.slice(2, 4), id));
}

export async function unfetchedFiles(
  repository: Repository,
  commit: string,
): Promise<{ id: string; path: string }[]> {
  if (!existsSync(join(repository.gitDir, "lfs"))) return [];
  const { stdout } = await repository.git.attempt(["lfs", "ls-files", "--long", commit]);
  return [...stdout.matchAll(/^([\da-f]{64}) [*-] (.+)$/gm)]
    .map(([, id = "", path = ""]) => ({ id, path }))
    .filter(({ id }) => !hasObject(repository, id));
}

/**
 * Calls `fill`, and again with pointers allowed if it fails for objects that trunk lacks too. A pointer that only
 * the change has leads nowhere, so that failure stands.
 */
export async function despiteUnfetched(
  repository: Repository,
  { git, gitDir, index }: { git: Git; gitDir: string; index: string },
  { commit, trunk }: { commit: string; trunk: string },
  fill: () => Promise<void>,
): Promise<void> {
  const record = join(gitDir, POINTERS);
  const earlier = unlessBroken(() => idsSchema.parse(JSON.parse(readFileSync(record, "utf8"))));
  // The index takes a pointer for its file, so git would never replace it.
  if (earlier?.some((id) => hasObject(repository, id)))
    for (const file of [index, record]) await remove(file);
  try {
    await fill();
  } catch (error) {
    if (!messageOf(error).includes("smudge filter lfs failed")) throw error;
    const idsAt = async (at: string): Promise<string[]> =>
      (await unfetchedFiles(repository, at)).map(({ id }) => id);
    const [missing, onTrunk] = [await idsAt(commit), new Set(await idsAt(trunk))];
    if (missing.length === 0 || !missing.every((id) => onTrunk.has(id))) throw error;
    await writeFile(record, JSON.stringify(missing));
    git.env.GIT_LFS_SKIP_DOWNLOAD_ERRORS = "1";
    await fill();
  }
}
