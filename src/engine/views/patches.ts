// Tells whether a diff that the operator has read is still a task's change.
import { essence } from "../../core/changes/diff";
import { fileDiffs } from "../../git/diffs";
import { digest } from "../../system/fingerprint";
import type { Line } from "../line";
import { repositoryOf } from "../site";

/** `commit` is a snapshot of the task's work. Its `key` is the same after a clean rebase. */
export type Patch = { commit: string; key: string };

export async function patchBetween(
  line: Line,
  projectId: number,
  { before, after }: { before: string; after: string },
): Promise<Patch> {
  const repository = repositoryOf(line, line.store.projects.get(projectId));
  const files = await fileDiffs(repository, { commit: after, base: { commit: before } });
  return { commit: after, key: digest(files.map(essence)) };
}

/** Undefined before its first snapshot. Git is not asked if `known` is of the latest. */
export async function latestPatch(
  line: Line,
  taskId: number,
  known?: Patch,
): Promise<Patch | undefined> {
  const { projectId, progress } = line.store.tasks.get(taskId);
  if (!progress.work) return undefined;
  const { commit, base } = progress.work;
  if (known?.commit === commit) return known;
  return patchBetween(line, projectId, { before: base.commit, after: commit });
}

/** What to give `vote` as `shown`: the latest snapshot if it holds the patch that was read. */
export async function snapshotRead(line: Line, taskId: number, read: Patch): Promise<string> {
  const latest = await latestPatch(line, taskId, read);
  return latest?.key === read.key ? latest.commit : read.commit;
}
