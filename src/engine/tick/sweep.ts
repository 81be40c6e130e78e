// The hourly chores: files the decisions that have become final, and clears away the logs, transcripts
// and refs of tasks that finished long ago, and worktrees past a pool's size.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../../config/settings";
import { unlessBroken } from "../../core/refusal";
import { dropWork } from "../../git/work-refs";
import { removeWorktree } from "../../git/worktree";
import { claudeFolder } from "../../sessions/claude/settings-files";
import { removeTranscripts, threadOf } from "../../sessions/claude/transcripts";
import type { Session } from "../../store/sessions";
import type { Worktree } from "../../store/worktrees";
import { removeCaches } from "../../system/beside-worktree";
import { remove } from "../../system/remove";
import { fileRecords } from "../decisions/records";
import type { Line } from "../line";
import { picturesFolder } from "../runs/pictures";
import { pooled, poolSize, worktreePath } from "../runs/pool";
import { openSite, repositoryOf, type Site, usableSettings } from "../site";

const MOST_PER_SWEEP = 2000;

/** The operator's own worktrees last as long as their task's logs. */
function spareWorktrees(site: Site): Worktree[] {
  const pastTheirPools = (["agents", "checks"] as const).flatMap((pool) =>
    pooled(site, site.project.id)
      .filter((worktree) => worktree.pool === pool)
      .slice(poolSize(site, pool))
      .filter(({ lease }) => lease === null),
  );
  const isOver = ({ lease }: Worktree): boolean =>
    lease?.isOperators === true && lease.taskId !== null && site.store.tasks.isSwept(lease.taskId);
  return [...pastTheirPools, ...site.store.worktrees.ofProject(site.project.id).filter(isOver)];
}

async function shrinkPools(site: Site): Promise<void> {
  const spare = spareWorktrees(site);
  // Out of the store first, so that nothing leases one that is being deleted.
  for (const { id } of spare) site.store.worktrees.remove(id);
  for (const worktree of spare) {
    const path = worktreePath(site, site.project, worktree);
    await removeWorktree(site.repository, path, worktree.gitDir);
    await removeCaches(path);
  }
}

/** It comes before the sessions' folders go, since they say where Claude Code's folder was. */
async function sweepTranscripts(line: Line, { channels }: Settings, due: Session[]): Promise<void> {
  const kept = due.filter(({ threadId }) => threadId !== null);
  const folders = [
    ...kept.flatMap(({ id }) => threadOf(join(line.home.sessions, String(id)))?.folder ?? []),
    // A take-over has no supervisor, and so no such record.
    ...channels.map(({ env }) => claudeFolder({ ...line.env, ...env })),
  ];
  // A take-over goes on with its builder's thread, which lasts as long as the later of them.
  const isLastOnThread = ({ id, taskId, threadId }: Session): boolean =>
    taskId === null ||
    !line.store.sessions
      .ofTask(taskId)
      .some((other) => other.threadId === threadId && other.id > id);
  const threadIds = kept.filter(isLastOnThread).flatMap(({ threadId }) => threadId ?? []);
  await removeTranscripts(folders, threadIds);
}

export async function sweep(line: Line): Promise<void> {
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
    for (const task of due.filter(({ state }) => state === "cancelled")) {
      const progress = { ...task.progress, stage: "work", work: null, approved: false } as const;
      store.tasks.save({ ...task, progress: { ...progress, takeOver: undefined } });
    }
    return due;
  });
  for (const project of store.projects.all()) {
    const own = tasks.filter(({ projectId }) => projectId === project.id);
    if (own.length === 0) continue;
    await apart(async () => {
      if (existsSync(project.root)) await dropWork(repositoryOf(line, project).git, own);
      for (const { id } of own) await remove(picturesFolder(line.home, id));
      store.transaction(() => own.forEach(({ id }) => store.tasks.markSwept(id)));
    });
  }

  const sessions = store.sessions.toSweep(beforeMs, MOST_PER_SWEEP);
  await sweepTranscripts(line, settings, sessions);
  for (const { id } of sessions) await line.executor.discard(id);
  store.transaction(() => sessions.forEach(({ id }) => store.sessions.markSwept(id)));

  for (const site of sites) await apart(() => shrinkPools(site));
  if (faults.length > 0) throw faults[0];
}
