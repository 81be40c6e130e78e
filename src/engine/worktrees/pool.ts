// Who holds which worktree. Leasing touches only the store, so waiting for one starts no process.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { update } from "../../core/tasks/moves";
import type { Task } from "../../core/tasks/task";
import type { Place } from "../../git/worktree";
import { folderOf, type Project } from "../../store/projects";
import type { Store } from "../../store/store";
import type { Lease, Worktree } from "../../store/worktrees";
import type { HomeContext, StoreContext } from "../state/context";
import type { ProjectContext } from "../state/project-context";
import { moveTask } from "../state/transitions";

export type Leased = Worktree & { lease: Lease };

/** Whether a task, or with null a project's merge queue, has a step or a session under way. */
export type IsOccupied = (projectId: number, taskId: number | null) => boolean;

export function worktreePath(
  context: Pick<HomeContext, "home">,
  project: Project,
  worktree: Worktree,
): string {
  return join(context.home.worktrees, folderOf(project).whole, `${worktree.pool}-${worktree.id}`);
}

/** Where it is by the store. It may have been deleted since, or never made. */
export function placeOf(
  context: Pick<HomeContext, "home">,
  project: Project,
  worktree: Worktree,
): Place {
  const path = worktreePath(context, project, worktree);
  return { path, gitDir: worktree.gitDir ?? path };
}

/** Once its files are on this machine, nothing under this lease goes to a worker. */
export function hasBegunHere({ ready, installing }: Lease): boolean {
  return ready || installing !== undefined;
}

export function poolSize(
  context: Pick<ProjectContext, "config" | "settings">,
  pool: Worktree["pool"],
): number {
  return pool === "agents" ? context.settings.concurrency : context.config.checkConcurrency;
}

/** Without those that have been given to the operator. */
export function pooled(store: Store, projectId: number): Worktree[] {
  return store.worktrees.ofProject(projectId).filter(({ lease }) => !lease?.isOperators);
}

function grant(store: Store, id: number, terms: Omit<Lease, "id" | "ready" | "copied">): Leased {
  const fresh = { id: randomUUID(), ready: false, copied: [], ...terms };
  return { ...store.worktrees.update(id, { lease: fresh }), lease: fresh };
}

export function release(store: Store, worktree: Worktree): void {
  store.worktrees.update(worktree.id, { lease: null });
}

/**
 * The worktree that `task` (or with null the merge queue) holds for `purpose`. It is undefined
 * while the pool is full, or while someone else holds one for the same purpose.
 */
export function lease(
  context: ProjectContext,
  task: Task | null,
  pool: Worktree["pool"],
  purpose: string,
): Leased | undefined {
  const { worktrees } = context.store;
  const taskId = task?.id ?? null;
  return context.store.transaction(() => {
    const all = pooled(context.store, context.project.id);
    const same = all.find((worktree) => worktree.lease?.purpose === purpose);
    if (same?.lease)
      return same.lease.taskId === taskId ? { ...same, lease: same.lease } : undefined;

    // An earlier lease is stale, unless a session runs under it.
    const inUse = new Set(context.store.sessions.open().map(({ worktreeId }) => worktreeId));
    const overtaken = all.filter(({ id, lease }) => lease?.taskId === taskId && !inUse.has(id));
    for (const worktree of overtaken) release(context.store, worktree);
    const members = pooled(context.store, context.project.id).filter(
      (worktree) => worktree.pool === pool,
    );
    const free = members.filter((worktree) => worktree.lease === null);
    if (members.length - free.length >= poolSize(context, pool)) return undefined;

    const { id } = free[0] ?? worktrees.add(context.project.id, pool);
    return grant(context.store, id, { taskId, purpose });
  });
}

/** It never waits: the worktree leaves the pool, which makes another when it needs one. */
export function leaseToOperator(
  context: Pick<ProjectContext, "project" | "store">,
  task: Task,
  purpose: string,
  wantedId?: number,
): Leased {
  const { worktrees } = context.store;
  return context.store.transaction(() => {
    const all = worktrees.ofProject(context.project.id);
    const same = all.find((worktree) => worktree.lease?.purpose === purpose);
    if (same?.lease) return { ...same, lease: same.lease };
    const free = all.filter((worktree) => worktree.pool === "agents" && worktree.lease === null);
    const { id } =
      free.find((worktree) => worktree.id === wantedId) ??
      free[0] ??
      worktrees.add(context.project.id, "agents");
    return grant(context.store, id, { taskId: task.id, purpose, isOperators: true });
  });
}

/** However a task stops, its worktree comes back, once nothing is running in it. */
export function releaseIdleLeases(store: Store, project: Project, isOccupied: IsOccupied): void {
  for (const worktree of pooled(store, project.id)) {
    if (worktree.lease === null || isOccupied(project.id, worktree.lease.taskId)) continue;
    const { taskId } = worktree.lease;
    const isWanted =
      taskId === null ? project.batch !== null : store.tasks.get(taskId).state === "running";
    if (!isWanted) release(store, worktree);
  }
}

/**
 * For a builder that has ended while its repository is away. The worktree leaves the pool as in a
 * take-over, so its edits are snapshotted before the task's next step.
 */
export function holdEdits(context: StoreContext, taskId: number, { id, lease }: Worktree): void {
  if (!lease) return;
  context.store.worktrees.update(id, { lease: { ...lease, isOperators: true } });
  const takeOver = { worktreeId: id, summary: null };
  moveTask(context, context.store.tasks.get(taskId), (now) =>
    update(now, { progress: { takeOver } }),
  );
}
