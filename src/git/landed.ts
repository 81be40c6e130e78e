// Finds the commits of tasks by their trailers, which survive a rebase.
import { TASK_TRAILER } from "../core/changes/commit-message";
import type { Task } from "../core/tasks/task";
import type { GitResult } from "./git";
import type { Repository } from "./repository";

/** Those of `tasks` that are on `branch` since `base`. */
export async function landedSince(
  { git }: Repository,
  branch: string,
  base: string,
  tasks: Task[],
): Promise<{ taskId: number; commit: string }[]> {
  // Git's own trailer parser stops at a line of scissors, which a summary may hold.
  const search = (tips: string): Promise<GitResult> =>
    git.attempt(["rev-list", "--no-commit-header", "--format=%H%n%b%x00", tips, `^${base}`, "--"]);
  const found = await search(`refs/heads/${branch}`);
  // The branch may have been renamed since the landing began.
  const { stdout } = found.code === 0 ? found : await search("--branches");
  const entries = stdout.split("\0").map((entry) => entry.trimStart().split("\n"));
  return tasks.flatMap(({ id }) => {
    const commit = entries.find((lines) => lines.includes(`${TASK_TRAILER}: ${id}`))?.[0];
    return commit === undefined ? [] : { taskId: id, commit };
  });
}
