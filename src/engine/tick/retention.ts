// Hourly upkeep: copies the store, files final decisions, and deletes the logs, transcripts and
// refs of old tasks, and spare worktrees.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../../config/settings";
import { unlessBroken } from "../../core/refusal";
import { forgetWork } from "../../core/tasks/moves";
import { worktreesIn } from "../../git/registrations";
import { dropWork } from "../../git/work-refs";
import { removeWorktree } from "../../git/worktree";
import { removeThreads, threadOf } from "../../sessions/threads";
import type { Session } from "../../store/sessions";
import type { Worktree } from "../../store/worktrees";
import { removeCaches } from "../../system/beside-worktree";
import { remove } from "../../system/remove";
import { backUpDaily } from "../api/commands/restore";
import { fileRecords } from "../decisions/records";
import { picturesFolder } from "../runs/drive";
import { type GitContext, type HomeContext, sessionFolder } from "../state/context";
import {
  openProject,
  type ProjectContext,
  repositoryOf,
  usableSettings,
} from "../state/project-context";
import { isRepositoryMissing } from "../state/repository-presence";
import { moveSilently } from "../state/transitions";
import { pooled, poolSize, worktreePath } from "../worktrees/pool";

const BATCH_SIZE = 2000;

const isUntouchedSince = (path: string, beforeMs: number): boolean =>
  (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < beforeMs;

/** The operator's own worktrees last as long as their task's logs. Those that a restore retired have no task. */
function spareWorktrees(context: ProjectContext, beforeMs: number): Worktree[] {
  const pastTheirPools = (["agents", "checks"] as const).flatMap((pool) =>
    pooled(context.store, context.project.id)
      .filter((worktree) => worktree.pool === pool)
      .slice(poolSize(context, pool))
      .filter(({ lease }) => lease === null),
  );
  const isOver = (worktree: Worktree): boolean => {
    const { lease } = worktree;
    if (!lease?.isOperators) return false;
    if (lease.taskId !== null) return context.store.tasks.isSwept(lease.taskId);
    const isInUse = context.store.sessions
      .open()
      .some(({ worktreeId }) => worktreeId === worktree.id);
    return !isInUse && isUntouchedSince(worktreePath(context, context.project, worktree), beforeMs);
  };
  return [
    ...pastTheirPools,
    ...context.store.worktrees.ofProject(context.project.id).filter(isOver),
  ];
}

async function shrinkPools(context: ProjectContext, beforeMs: number): Promise<void> {
  const spare = spareWorktrees(context, beforeMs);
  // Out of the store first, so that nothing leases one that is being deleted.
  for (const { id } of spare) context.store.worktrees.remove(id);
  for (const worktree of spare) {
    const path = worktreePath(context, context.project, worktree);
    const record = worktreesIn(context.repository, context.home.worktrees).find(
      (one) => one.path === path,
    );
    await removeWorktree(context.repository, path, record?.gitDir ?? null);
    await removeCaches(path);
  }
}

/** It comes before the sessions' folders go, since they say where Claude Code's folder was. */
async function sweepTranscripts(
  context: GitContext,
  { channels }: Settings,
  due: Session[],
): Promise<void> {
  const kept = due.filter(({ threadId }) => threadId !== null);
  const environments = [
    ...kept.flatMap(({ id }) => threadOf(sessionFolder(context, id)) ?? []).map(({ env }) => env),
    // A take-over has no supervisor, and so no such record.
    ...channels.map(({ env }) => ({ ...context.env, ...env })),
  ];
  // A take-over goes on with its builder's thread, which lasts as long as the later of them.
  const isLastOnThread = ({ id, taskId, threadId }: Session): boolean =>
    taskId === null ||
    !context.store.sessions
      .ofTask(taskId)
      .some((other) => other.threadId === threadId && other.id > id);
  const threadIds = kept.filter(isLastOnThread).flatMap(({ threadId }) => threadId ?? []);
  await removeThreads(environments, threadIds);
}

/** Deletes session folders that the store does not know, as after a restore. */
async function sweepUnknownSessions(
  { home, store }: Pick<HomeContext, "home" | "store">,
  beforeMs: number,
): Promise<void> {
  const names = readdirSync(home.sessions);
  const known = new Set(store.sessions.unsweptUids());
  for (const name of names.filter((one) => !known.has(one))) {
    const folder = join(home.sessions, name);
    if (isUntouchedSince(folder, beforeMs)) await remove(folder);
  }
}

/** Resolves to whether there may be more. */
async function deleteExpired(homeContext: HomeContext): Promise<boolean> {
  const settings = usableSettings(homeContext);
  if (!settings) return false;
  const { store } = homeContext;
  const beforeMs = homeContext.now() - settings.retention;
  const faults: unknown[] = [];
  // One project's fault leaves the others to be swept.
  const attempt = async (work: () => unknown): Promise<void> => {
    try {
      await work();
    } catch (error) {
      faults.push(error);
    }
  };
  const contexts = store.projects
    .all()
    .flatMap(({ id }) => unlessBroken(() => openProject(homeContext, id)) ?? []);
  for (const context of contexts) await attempt(() => fileRecords(context));

  // The store forgets the work first, so a retry in mid-sweep starts over and needs no ref.
  const tasks = store.transaction(() => {
    const due = store.tasks.toSweep(beforeMs, BATCH_SIZE);
    for (const { id, state } of due) if (state === "cancelled") moveSilently(store, id, forgetWork);
    return due;
  });
  for (const project of store.projects.all()) {
    const own = tasks.filter(({ projectId }) => projectId === project.id);
    if (own.length === 0) continue;
    await attempt(async () => {
      if (!isRepositoryMissing(project))
        await dropWork(repositoryOf(homeContext, project).git, own);
      for (const task of own) await remove(picturesFolder(homeContext.home, task));
      store.transaction(() => own.forEach(({ id }) => store.tasks.markSwept(id)));
    });
  }

  const sessions = store.sessions.toSweep(beforeMs, BATCH_SIZE);
  await sweepTranscripts(homeContext, settings, sessions);
  for (const { id } of sessions) await homeContext.executor.discard(id);
  store.transaction(() => sessions.forEach(({ id }) => store.sessions.markSwept(id)));
  await sweepUnknownSessions(homeContext, beforeMs);

  for (const context of contexts) await attempt(() => shrinkPools(context, beforeMs));
  if (faults.length > 0) throw faults[0];
  return tasks.length === BATCH_SIZE || sessions.length === BATCH_SIZE;
}

export async function sweep(context: HomeContext): Promise<void> {
  try {
    backUpDaily(context);
  } finally {
    // A copy fails on a full disk, which is when room is wanted most.
    while (await deleteExpired(context));
  }
}
