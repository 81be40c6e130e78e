// A task's diff, and whether it is still the one that the operator has read.
import { type ChangedFile, normalisedPatch } from "../../../core/changes/diff";
import { Refusal } from "../../../core/refusal";
import { changedFiles, fileDiffs, fileText, patchBytes } from "../../../git/diffs";
import { digest } from "../../../system/fingerprint";
import type { GitContext, HomeContext } from "../../state/context";
import { landedChange } from "../../state/landed-change";
import { repositoryWithId, taskIn } from "../../state/project-context";

export type TaskChanges = { before: string; after: string; files: ChangedFile[] };

/** The landed commit, or else the latest snapshot. Undefined when there is neither. */
export async function changesOf(
  context: HomeContext,
  taskId: number,
): Promise<TaskChanges | undefined> {
  const task = context.store.tasks.get(taskId);
  const { work } = task.build;
  const snapshot = work && { before: work.base.commit, after: work.commit };
  const span = task.commit === null ? snapshot : await landedChange(context, task);
  if (!span && task.commit !== null) {
    const because = `Git no longer has the change that #${taskId} landed as ${task.commit.slice(0, 7)}.`;
    throw new Refusal(because, "If another clone has it, fetch it from there.");
  }
  if (!span) return undefined;
  const { git } = repositoryWithId(context, task.projectId);
  const files = await changedFiles(git, { commit: span.after, base: { commit: span.before } });
  return { ...span, files };
}

/** Differs whenever `changesOf` may, and asks git nothing. */
export function changesStamp({ store }: Pick<HomeContext, "store">, taskId: number): string | null {
  const { commit, build } = store.tasks.get(taskId);
  return commit ?? build.work?.commit ?? null;
}

/** As git prints it. Throws a refusal if there is none. */
export async function diffText(
  context: HomeContext,
  projectId: number,
  taskId: number,
): Promise<Buffer> {
  taskIn(context.store, context.store.projects.get(projectId), taskId);
  const changes = await changesOf(context, taskId);
  if (!changes?.files.length)
    throw new Refusal(
      `#${taskId} has changed nothing.`,
      "Its history says what has happened so far.",
    );
  return patchBytes(repositoryWithId(context, projectId).git, changes.before, changes.after);
}

export function fileAt(
  context: GitContext,
  projectId: number,
  commit: string,
  path: string,
): Promise<string> {
  return fileText(repositoryWithId(context, projectId).git, commit, path);
}

/** `commit` is a snapshot of the task's work. Its `key` is the same after a clean rebase. */
export type Patch = { commit: string; key: string };

export async function patchBetween(
  context: GitContext,
  projectId: number,
  { before, after }: { before: string; after: string },
): Promise<Patch> {
  const repository = repositoryWithId(context, projectId);
  const files = await fileDiffs(repository, { commit: after, base: { commit: before } });
  return { commit: after, key: digest(files.map(normalisedPatch)) };
}

/** Undefined before the first snapshot. `known` is reused if it is current, to save a git call. */
export async function latestPatch(
  context: GitContext,
  taskId: number,
  known?: Patch,
): Promise<Patch | undefined> {
  const { projectId, build } = context.store.tasks.get(taskId);
  if (!build.work) return undefined;
  const { commit, base } = build.work;
  if (known?.commit === commit) return known;
  return patchBetween(context, projectId, { before: base.commit, after: commit });
}

/** The `shown` input for `vote`: the latest snapshot, if its patch is the one that was read. */
export async function snapshotRead(
  context: GitContext,
  taskId: number,
  read: Patch,
): Promise<string> {
  const latest = await latestPatch(context, taskId, read);
  return latest?.key === read.key ? latest.commit : read.commit;
}
