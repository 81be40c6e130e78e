// The folders that belong to a worktree and lie beside it.
import { remove } from "./remove";

export const ownCacheOf = (worktree: string): string => `${worktree}.cache`;

/** The copy of what set-up made. */
export const savedFolderOf = (worktree: string): string => `${worktree}.saved`;

/** The data of the services in one run of the checks. */
export const serviceDataOf = (worktree: string): string => `${worktree}.services`;

export async function removeCaches(worktree: string): Promise<void> {
  await Promise.all([ownCacheOf, savedFolderOf, serviceDataOf].map((of) => remove(of(worktree))));
}
