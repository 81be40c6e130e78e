// The folders that belong to a worktree and lie beside it.
import { remove } from "./remove";

export const ownCacheOf = (worktree: string): string => `${worktree}.cache`;

/** A copy of another worktree's cache, until it is whole. */
export const cacheDraftOf = (worktree: string): string => `${worktree}.cache-draft`;

/** The copy of what set-up made. */
export const savedFolderOf = (worktree: string): string => `${worktree}.saved`;

/** The data of the services in one run of the checks. */
export const serviceDataOf = (worktree: string): string => `${worktree}.services`;

/** The other projects that its task may read. */
export const projectCopiesOf = (worktree: string): string => `${worktree}.reads`;

export async function removeCaches(worktree: string): Promise<void> {
  const folders = [ownCacheOf, cacheDraftOf, savedFolderOf, serviceDataOf, projectCopiesOf];
  await Promise.all(folders.map((of) => remove(of(worktree))));
}
