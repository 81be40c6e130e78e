// Brings the store in line with a project's repository, before any other step of that project: when
// an engine starts, and after a move, a new clone, a gc or a failed step.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ignoreRefusal, messageOf } from "../../core/refusal";
import { markFile } from "../../git/identity";
import { pointAtRecord, register, worktreesIn } from "../../git/registrations";
import { findRepository, type Repository } from "../../git/repository";
import type { Project } from "../../store/projects";
import type { Store } from "../../store/store";
import type { Worktree } from "../../store/worktrees";
import { digest, fingerprint } from "../../system/fingerprint";
import type { HomeContext } from "../state/context";
import { repositoryOf } from "../state/project-context";
import { isRepositoryMissing } from "../state/repository-presence";
import { logProjectEvent } from "../state/transitions";
import { worktreePath } from "../worktrees/pool";
import { adopt, recognise } from "./recognise";
import { bundleWaitingWork, hasWaitingWork, recordLandings, recoverWork } from "./work";

/** A gc writes these. */
const SIGNS_OF_GC = ["packed-refs", "objects/info/packs"];
/** A clone that is being made changes these until it is whole. */
const SIGNS_OF_CLONE = ["HEAD", "refs/heads", "index"];

/** Changes whenever a reconcile is due. Failures count, since git may have pruned a commit. */
function stampOf(store: Store, project: Project): string {
  const { id, uid, root, gitDir } = project;
  const names = isRepositoryMissing(project) ? SIGNS_OF_CLONE : SIGNS_OF_GC;
  const files = [markFile(gitDir, uid), ...names.map((name) => join(gitDir, name))];
  const tasks = store.tasks.openIn(id);
  const failed = tasks.filter(({ counters }) => counters.failures > 0);
  return digest([
    root,
    fingerprint(files),
    failed.map((task) => [task.id, task.counters.failures]),
    tasks.filter(hasWaitingWork).map(({ build }) => build.work?.commit),
  ]);
}

export function needsReconciling(store: Store, project: Project): boolean {
  return project.reconciledStamp !== stampOf(store, project);
}

/** For an engine that starts. Anything may have happened while none ran. */
export function resetReconciling(store: Store): void {
  store.transaction(() => {
    for (const { id } of store.projects.all()) store.projects.update(id, { reconciledStamp: null });
  });
}

/** Takes up a new clone in the old place. One that lies elsewhere is found by a command run there. */
async function adoptCloneInPlace(context: HomeContext, project: Project): Promise<void> {
  if (!existsSync(project.root) || !existsSync(project.gitDir)) return;
  const { git } = repositoryOf(context, project);
  const repository = await findRepository(project.root, git.env).catch(ignoreRefusal);
  if (repository?.gitDir !== project.gitDir) return;
  if ((await recognise(context.store, repository))?.id === project.id)
    await adopt(context, project, repository);
}

/** The commit that a builder's worktree is based on, if it may hold edits not yet snapshotted. */
function commitUnderEdits(store: Store, { pool, lease }: Worktree): string | undefined {
  if (pool !== "agents" || !lease?.ready || lease.taskId === null) return undefined;
  const { state, build } = store.tasks.get(lease.taskId);
  return state === "done" ? undefined : build.work?.commit;
}

/** Finds git's record of each worktree by path, since another home may have taken its name. */
async function relinkWorktrees(
  context: Pick<HomeContext, "home" | "store">,
  project: Project,
  repository: Repository,
): Promise<void> {
  const { worktrees } = context.store;
  const records = worktreesIn(repository, context.home.worktrees);
  for (const worktree of worktrees.ofProject(project.id)) {
    const path = worktreePath(context, project, worktree);
    const own = records.filter((record) => record.path === path);
    if (worktree.gitDir === null || own.some(({ gitDir }) => gitDir === worktree.gitDir)) continue;
    const commit = existsSync(path) ? commitUnderEdits(context.store, worktree) : undefined;
    const place = own[0] ?? (commit ? await register(repository, path, commit) : undefined);
    if (place) pointAtRecord(place);
    worktrees.update(worktree.id, { gitDir: place?.gitDir ?? null });
  }
}

async function compare(context: HomeContext, projectId: number): Promise<void> {
  const before = context.store.projects.get(projectId);
  if (before.origins === null || isRepositoryMissing(before))
    await adoptCloneInPlace(context, before);
  const project = context.store.projects.get(projectId);
  if (isRepositoryMissing(project)) return;
  const repository = repositoryOf(context, project);
  await recordLandings(context, project, repository.git);
  await recoverWork(context, project, repository.git);
  await relinkWorktrees(context, project, repository);
  await bundleWaitingWork(context, project, repository.git);
}

/** An error here blocks nothing. A step that it affects fails, which brings another try. */
export async function reconcile(context: HomeContext, project: Project): Promise<void> {
  const reconciledStamp = stampOf(context.store, project);
  await compare(context, project.id).catch((error: unknown) => {
    const text = `The store could not be compared with the repository. ${messageOf(error)}`;
    logProjectEvent(context, project.id, text);
  });
  context.store.projects.update(project.id, { reconciledStamp });
}
