// Worktrees outlast a move or a new clone of their repository, but their link to it does not.
import { existsSync } from "node:fs";
import { withProgress } from "../../core/tasks/moves";
import { pointAtRecord, register, worktreesIn } from "../../git/registrations";
import type { Repository } from "../../git/repository";
import type { Project } from "../../store/projects";
import type { Worktree } from "../../store/worktrees";
import type { Line } from "../line";
import { worktreePath } from "../runs/pool";
import { moveTask } from "../transitions";

/** The commit under edits that no snapshot may have yet. */
function commitUnderEdits({ store }: Line, { pool, lease }: Worktree): string | undefined {
  if (pool !== "agents" || !lease?.ready || lease.taskId === null) return undefined;
  const { state, progress } = store.tasks.get(lease.taskId);
  return state === "done" ? undefined : progress.work?.commit;
}

/** The record is found by the worktree's path. Its old name may by now be another home's. */
export async function relinkWorktrees(
  line: Line,
  project: Project,
  repository: Repository,
): Promise<void> {
  const { worktrees } = line.store;
  const records = worktreesIn(repository, line.home.worktrees);
  for (const worktree of worktrees.ofProject(project.id)) {
    const path = worktreePath(line, project, worktree);
    const own = records.filter((record) => record.path === path);
    if (worktree.gitDir === null || own.some(({ gitDir }) => gitDir === worktree.gitDir)) continue;
    const commit = existsSync(path) ? commitUnderEdits(line, worktree) : undefined;
    const place = own[0] ?? (commit ? await register(repository, path, commit) : undefined);
    if (place) pointAtRecord(place);
    worktrees.update(worktree.id, { gitDir: place?.gitDir ?? null });
  }
}

/**
 * For a builder that has ended while its repository is away. The worktree leaves the pool as in a
 * take-over, so its edits are snapshotted before the task's next step.
 */
export function holdEdits(line: Line, taskId: number, { id, lease }: Worktree): void {
  if (!lease) return;
  line.store.worktrees.update(id, { lease: { ...lease, isOperators: true } });
  const takeOver = { worktreeId: id, summary: null };
  moveTask(line, line.store.tasks.get(taskId), (now) => withProgress(now, { takeOver }));
}
