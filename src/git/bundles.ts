// A task's work as a file, which outlasts the repository that it was made in.
import type { Change } from "../core/tasks/task";
import type { Git } from "./git";

/** It holds what a new clone may lack: all that `ref` has beyond the remote's `trunk`. */
export async function writeBundle(
  git: Git,
  file: string,
  { ref, work, trunk }: { ref: string; work: Change; trunk: string },
): Promise<void> {
  const base = work.base.commit;
  const pushed = await git.attempt(["merge-base", base, `refs/remotes/origin/${trunk}`]);
  await git.run(["bundle", "create", "--quiet", file, ref, `^${pushed.stdout.trim() || base}`]);
}

/** False if there is no such file, or the repository lacks what it builds on. It writes no ref. */
export async function readBundle(git: Git, file: string): Promise<boolean> {
  return (await git.attempt(["bundle", "unbundle", file])).code === 0;
}
