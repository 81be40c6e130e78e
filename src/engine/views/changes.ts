import type { ChangedFile } from "../../core/changes/diff";
import { Refusal } from "../../core/refusal";
import { changedFiles, fileText } from "../../git/diffs";
import type { Line } from "../line";
import { landedChange } from "../repository/landed-change";
import { repositoryOf } from "../site";

export type TaskChanges = { before: string; after: string; files: ChangedFile[] };

/** The landed commit, or else the latest snapshot. Undefined when there is neither. */
export async function changesOf(line: Line, taskId: number): Promise<TaskChanges | undefined> {
  const task = line.store.tasks.get(taskId);
  const { work } = task.progress;
  const snapshot = work && { before: work.base.commit, after: work.commit };
  const span = task.commit === null ? snapshot : await landedChange(line, task);
  if (!span && task.commit !== null) {
    const because = `Git no longer has the change that #${taskId} landed as ${task.commit.slice(0, 7)}.`;
    throw new Refusal(because, "If another clone has it, fetch it from there.");
  }
  if (!span) return undefined;
  const { git } = repositoryOf(line, line.store.projects.get(task.projectId));
  const files = await changedFiles(git, { commit: span.after, base: { commit: span.before } });
  return { ...span, files };
}

export function fileAt(
  line: Line,
  projectId: number,
  commit: string,
  path: string,
): Promise<string> {
  return fileText(repositoryOf(line, line.store.projects.get(projectId)).git, commit, path);
}
