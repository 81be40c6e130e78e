import type { ChangedFile } from "../../core/changes/diff";
import { changedFiles, fileText } from "../../git/diffs";
import type { Line } from "../line";
import { repositoryOf } from "../site";

export type TaskChanges = { before: string; after: string; files: ChangedFile[] };

/** The landed commit, or else the latest snapshot. Undefined when there is neither. */
export async function changesOf(line: Line, taskId: number): Promise<TaskChanges | undefined> {
  const { commit, progress, projectId } = line.store.tasks.get(taskId);
  const after = commit ?? progress.work?.commit;
  const trunkBefore = line.store.pullRequests.latest(taskId)?.trunkBefore ?? `${commit}^`;
  const before = commit === null ? progress.work?.base.commit : trunkBefore;
  if (after === undefined || before === undefined) return undefined;
  const { git } = repositoryOf(line, line.store.projects.get(projectId));
  return {
    before,
    after,
    files: await changedFiles(git, { commit: after, base: { commit: before } }),
  };
}

export function fileAt(
  line: Line,
  projectId: number,
  commit: string,
  path: string,
): Promise<string> {
  return fileText(repositoryOf(line, line.store.projects.get(projectId)).git, commit, path);
}
