// The folders that lie beside a worktree and are its own.
import { remove } from "./remove";

export const ownCacheOf = (worktree: string): string => `${worktree}.cache`;

/** The copy of what set-up made. */
export const savedFolderOf = (worktree: string): string => `${worktree}.saved`;

export async function removeCaches(worktree: string): Promise<void> {
  await Promise.all([ownCacheOf(worktree), savedFolderOf(worktree)].map(remove));
}
