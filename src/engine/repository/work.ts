// Compares each task's stored work with what git has, and repairs the differences.
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { grouped } from "../../core/grouping";
import { isAtForge } from "../../core/pull-requests/pull-request";
import { overtake, rejudge, reopen, update } from "../../core/tasks/moves";
import { isTakenOver } from "../../core/tasks/take-over";
import type { Change, Task } from "../../core/tasks/task";
import { DAY_MS } from "../../core/time";
import type { Git } from "../../git/git";
import { presentAmong } from "../../git/identity";
import { landingsIn } from "../../git/landed";
import { addMissingRefs, readBundle, refsById, workRefs, writeBundle } from "../../git/work-refs";
import type { Project } from "../../store/projects";
import type { Store } from "../../store/store";
import { remove } from "../../system/remove";
import { recordLanding } from "../landing/landed";
import type { HomeContext, StoreContext } from "../state/context";
import { refsOf, targetOf } from "../state/landed-change";
import { moveTask } from "../state/transitions";
import { worktreePath } from "../worktrees/pool";

type TaskWork = { task: Task; work: Change };

const WORK_IS_GONE =
  "Git no longer has its work, as after a new clone of the repository. It starts again from trunk.";

function workOfTasks(store: Store, project: Project): TaskWork[] {
  return store.tasks.resumable(project.id).flatMap((task) => {
    const { work } = task.build;
    return work ? { task, work } : [];
  });
}

/** Records landings that the store missed: it may be a restored copy, or have lost an intent. */
export async function recordLandings(
  context: HomeContext,
  project: Project,
  git: Git,
): Promise<void> {
  const { tasks, projects, pullRequests } = context.store;
  // The merge queue and the forge sync record their own.
  const isUnwatched = ({ id, state }: Task): boolean =>
    state !== "done" &&
    !projects.get(project.id).intent?.tasks.includes(id) &&
    !pullRequests.liveOf(id);
  const unwatched = tasks.resumable(project.id).filter(isUnwatched);
  for (const [trunk, own] of grouped(unwatched, (task) => targetOf(context, task))) {
    const sinceMs = Math.min(context.now(), ...own.map(({ createdAtMs }) => createdAtMs)) - DAY_MS;
    const revisions = [
      `--max-age=${Math.floor(sinceMs / 1000)}`,
      "--ignore-missing",
      ...refsOf(trunk),
    ];
    for (const { taskId, commit } of (await landingsIn(git, revisions, own)) ?? []) {
      context.store.transaction(() => {
        if (!isUnwatched(tasks.get(taskId))) return;
        moveTask(context, tasks.get(taskId), overtake);
        recordLanding(context, taskId, commit, `Found on ${trunk} as ${commit.slice(0, 7)}.`);
      });
    }
  }
}

/** What waits for the operator goes on waiting. Any other wait was about the work that is gone. */
function startOver(task: Task): Task {
  const empty = update(task, {
    progress: {
      phase: task.origin.firstPhase,
      stage: "work",
      midRound: false,
      approved: false,
      takeOver: undefined,
    },
    build: { work: null, candidate: null, report: null },
  });
  const isStopped = task.state === "cancelled" || task.wait?.wake.by === "operator";
  return isStopped && !isTakenOver(task) ? empty : reopen(empty);
}

function handleLostWork(
  context: Pick<HomeContext, "home" | "now" | "store">,
  project: Project,
  { task, work }: TaskWork,
  hasBase: boolean,
): void {
  const now = context.store.tasks.get(task.id);
  if (now.build.work?.commit !== work.commit) return;
  const lentId = now.progress.takeOver?.worktreeId;
  const lent = lentId
    ? worktreePath(context, project, context.store.worktrees.get(lentId))
    : undefined;
  const isBeingEdited =
    lent !== undefined ||
    context.store.sessions.open().some(({ taskId, edits }) => edits && taskId === task.id);
  // Its worktree has every file, so the next snapshot makes the work whole again.
  if (isBeingEdited && hasBase) {
    const build = { work: { ...work.base, base: work.base } };
    moveTask(context, now, (one) => update(one, { build }));
    return;
  }
  const event = lent ? `${WORK_IS_GONE} Its files are still in ${lent}.` : WORK_IS_GONE;
  moveTask(context, now, startOver, lent || work.tree !== work.base.tree ? event : undefined);
}

/** Forgets candidates, batches and unpushed changes that a gc took. They are made again. */
function forgetCollected(
  context: StoreContext,
  project: Project,
  isGone: (commit: string) => boolean,
): void {
  const { tasks, projects, pullRequests } = context.store;
  for (const { id, taskId, change } of pullRequests.live(project.id)) {
    if (!isGone(change.tree)) continue;
    pullRequests.update(id, { cleared: null, isOutdated: true });
    if (isAtForge(tasks.get(taskId))) moveTask(context, tasks.get(taskId), rejudge);
  }
  for (const task of tasks.resumable(project.id)) {
    const { candidate } = task.build;
    if (candidate && isGone(candidate.commit))
      moveTask(context, task, (now) => update(now, { build: { candidate: null } }));
  }
  if (projects.get(project.id).batch?.entries.some(({ change }) => isGone(change.commit)))
    projects.update(project.id, { batch: null });
}

const bundlesOf = ({ home }: Pick<HomeContext, "home">, { uid }: Project): string =>
  join(home.state, "work", uid);
const bundleName = ({ commit }: Change): string => `${commit}.bundle`;

/** Afterwards git has every commit that a task goes on from, and a ref holds each task's work. */
export async function recoverWork(
  context: Pick<HomeContext, "home" | "now" | "store">,
  project: Project,
  git: Git,
): Promise<void> {
  const held = workOfTasks(context.store, project);
  const asked = [
    ...held.flatMap(({ work }) => [work.commit, work.base.commit]),
    ...held.flatMap(({ task }) => task.build.candidate?.commit ?? []),
    ...context.store.pullRequests.live(project.id).map(({ change }) => change.tree),
    ...(project.batch?.entries.map(({ change }) => change.commit) ?? []),
  ];
  const present = await presentAmong(git, asked);
  for (const { work } of held.filter((one) => !present.has(one.work.commit))) {
    if (await readBundle(git, join(bundlesOf(context, project), bundleName(work))))
      present.add(work.commit).add(work.base.commit);
  }
  const isGone = (commit: string): boolean => asked.includes(commit) && !present.has(commit);
  context.store.transaction(() => {
    for (const one of held.filter(({ work }) => isGone(work.commit)))
      handleLostWork(context, project, one, !isGone(one.work.base.commit));
    forgetCollected(context, project, isGone);
  });
  const kept = held.filter(({ work }) => !isGone(work.commit) && work.commit !== work.base.commit);
  const tasks = kept.map(({ task }) => task);
  if (tasks.length > 0) await addMissingRefs(git, tasks, await workRefs(git));
}

/** Whether it may be long before its work lands. */
export function hasWaitingWork({ state, build: { work } }: Task): boolean {
  return (
    state !== "running" && state !== "landing" && work !== null && work.tree !== work.base.tree
  );
}

/** A new clone has none of Millwright's refs, so work that waits is kept in the home too. */
export async function bundleWaitingWork(
  context: HomeContext,
  project: Project,
  git: Git,
): Promise<void> {
  const held = workOfTasks(context.store, project);
  const folder = bundlesOf(context, project);
  const wanted = new Set(held.map(({ work }) => bundleName(work)));
  for (const name of existsSync(folder) ? readdirSync(folder) : [])
    if (!wanted.has(name)) await remove(join(folder, name));
  const due = held.filter(
    ({ task, work }) => hasWaitingWork(task) && !existsSync(join(folder, bundleName(work))),
  );
  if (due.length === 0) return;
  mkdirSync(folder, { recursive: true });
  const refs = await workRefs(git);
  for (const { task, work } of due) {
    const ref = refsById(task).find((one) => refs.get(one) === work.commit);
    const file = join(folder, bundleName(work));
    if (ref) await writeBundle(git, file, { ref, work, trunk: targetOf(context, task) });
  }
}
