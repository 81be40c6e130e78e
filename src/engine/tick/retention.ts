// The hourly chores: copies the store, files the decisions that have become final, and clears away the
// logs, transcripts and refs of tasks that finished long ago, and worktrees past a pool's size.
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
import { fileRecords } from "../decisions/records";
import { type Line, sessionFolder } from "../state/context";
import { isAway } from "../state/repository-presence";
import { backUpDaily } from "../api/commands/restore";
import { picturesFolder } from "../runs/pictures";
import { pooled, poolSize, worktreePath } from "../worktrees/pool";
import { openSite, repositoryOf, type Site, usableSettings } from "../state/project-context";
import { tidyTask } from "../state/transitions";

const MOST_PER_SWEEP = 2000;

const isUntouchedSince = (path: string, beforeMs: number): boolean =>
  (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < beforeMs;

/** The operator's own worktrees last as long as their task's logs. Those that a restore retired have no task. */
function spareWorktrees(site: Site, beforeMs: number): Worktree[] {
  const pastTheirPools = (["agents", "checks"] as const).flatMap((pool) =>
    pooled(site, site.project.id)
      .filter((worktree) => worktree.pool === pool)
      .slice(poolSize(site, pool))
      .filter(({ lease }) => lease === null),
  );
  const isOver = (worktree: Worktree): boolean => {
    const { lease } = worktree;
    if (!lease?.isOperators) return false;
    if (lease.taskId !== null) return site.store.tasks.isSwept(lease.taskId);
    const isInUse = site.store.sessions.open().some(({ worktreeId }) => worktreeId === worktree.id);
    return !isInUse && isUntouchedSince(worktreePath(site, site.project, worktree), beforeMs);
  };
  return [...pastTheirPools, ...site.store.worktrees.ofProject(site.project.id).filter(isOver)];
}

async function shrinkPools(site: Site, beforeMs: number): Promise<void> {
  const spare = spareWorktrees(site, beforeMs);
  // Out of the store first, so that nothing leases one that is being deleted.
  for (const { id } of spare) site.store.worktrees.remove(id);
  for (const worktree of spare) {
    const path = worktreePath(site, site.project, worktree);
    const record = worktreesIn(site.repository, site.home.worktrees).find(
      (one) => one.path === path,
    );
    await removeWorktree(site.repository, path, record?.gitDir ?? null);
    await removeCaches(path);
  }
}

/** It comes before the sessions' folders go, since they say where Claude Code's folder was. */
async function sweepTranscripts(line: Line, { channels }: Settings, due: Session[]): Promise<void> {
  const kept = due.filter(({ threadId }) => threadId !== null);
  const environments = [
    ...kept.flatMap(({ id }) => threadOf(sessionFolder(line, id)) ?? []).map(({ env }) => env),
    // A take-over has no supervisor, and so no such record.
    ...channels.map(({ env }) => ({ ...line.env, ...env })),
  ];
  // A take-over goes on with its builder's thread, which lasts as long as the later of them.
  const isLastOnThread = ({ id, taskId, threadId }: Session): boolean =>
    taskId === null ||
    !line.store.sessions
      .ofTask(taskId)
      .some((other) => other.threadId === threadId && other.id > id);
  const threadIds = kept.filter(isLastOnThread).flatMap(({ threadId }) => threadId ?? []);
  await removeThreads(environments, threadIds);
}

/** Those of a store that was lost, or of the time after a restored copy. */
async function sweepUnknownSessions({ home, store }: Line, beforeMs: number): Promise<void> {
  const names = readdirSync(home.sessions);
  const known = new Set(store.sessions.unsweptUids());
  for (const name of names.filter((one) => !known.has(one))) {
    const folder = join(home.sessions, name);
    if (isUntouchedSince(folder, beforeMs)) await remove(folder);
  }
}

async function clearAway(line: Line): Promise<void> {
  const settings = usableSettings(line);
  if (!settings) return;
  const { store } = line;
  const beforeMs = line.now() - settings.retention;
  const faults: unknown[] = [];
  // One project's fault leaves the others to be swept.
  const apart = async (chore: () => unknown): Promise<void> => {
    try {
      await chore();
    } catch (error) {
      faults.push(error);
    }
  };
  const sites = store.projects
    .all()
    .flatMap(({ id }) => unlessBroken(() => openSite(line, id)) ?? []);
  for (const site of sites) await apart(() => fileRecords(site));

  // The store forgets the work first, so a retry in mid-sweep starts over and needs no ref.
  const tasks = store.transaction(() => {
    const due = store.tasks.toSweep(beforeMs, MOST_PER_SWEEP);
    for (const { id, state } of due) if (state === "cancelled") tidyTask(line, id, forgetWork);
    return due;
  });
  for (const project of store.projects.all()) {
    const own = tasks.filter(({ projectId }) => projectId === project.id);
    if (own.length === 0) continue;
    await apart(async () => {
      if (!isAway(project)) await dropWork(repositoryOf(line, project).git, own);
      for (const task of own) await remove(picturesFolder(line.home, task));
      store.transaction(() => own.forEach(({ id }) => store.tasks.markSwept(id)));
    });
  }

  const sessions = store.sessions.toSweep(beforeMs, MOST_PER_SWEEP);
  await sweepTranscripts(line, settings, sessions);
  for (const { id } of sessions) await line.executor.discard(id);
  store.transaction(() => sessions.forEach(({ id }) => store.sessions.markSwept(id)));
  await sweepUnknownSessions(line, beforeMs);

  for (const site of sites) await apart(() => shrinkPools(site, beforeMs));
  if (faults.length > 0) throw faults[0];
}

export async function sweep(line: Line): Promise<void> {
  try {
    backUpDaily(line);
  } finally {
    // A copy fails on a full disk, which is when room is wanted most.
    await clearAway(line);
  }
}
