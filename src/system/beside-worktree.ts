// The folders that belong to a worktree and lie beside it.
import { remove } from "./remove";

export const ownCacheOf = (worktree: string): string => `${worktree}.cache`;

/** The copy of what set-up made. */
export const savedFolderOf = (worktree: string): string => `${worktree}.saved`;

export async function removeCaches(worktree: string): Promise<void> {
  await Promise.all([ownCacheOf(worktree), savedFolderOf(worktree)].map(remove));
}
