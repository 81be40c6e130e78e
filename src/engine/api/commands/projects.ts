// Finding a folder's project.
import { existsSync } from "node:fs";
import { configFile } from "../../../config/project-config";
import { Refusal } from "../../../core/refusal";
import { findRepository, guessTrunk, type Repository } from "../../../git/repository";
import { folderOf, type Project, unregistered } from "../../../store/projects";
import { isWithin, real } from "../../../system/paths";
import { adopt, markRepository, recognise, freePath } from "../../repository/recognise";
import type { HomeContext } from "../../state/context";
import { isAtItsPath } from "../../state/repository-presence";
import { worktreePath } from "../../worktrees/pool";

export async function guessedTrunk(repository: Repository): Promise<string> {
  const trunk = await guessTrunk(repository);
  if (trunk !== undefined) return trunk;
  throw new Refusal(
    `The repository at ${repository.root} has no commits on any branch yet.`,
    "Make a first commit on a branch, then try again.",
  );
}

/** Asks the store and not git, since set-up can write to a task worktree's git folder. */
function ownerOfWorktree(
  context: Pick<HomeContext, "home" | "store">,
  folder: string,
): Project | undefined {
  const { projects, worktrees } = context.store;
  const pathsOf = (project: Project): string[] =>
    worktrees.ofProject(project.id).map((worktree) => worktreePath(context, project, worktree));
  return projects.all().find((project) => isWithin(real(folder), pathsOf(project)));
}

/** False for a second checkout or a task's worktree, which must not replace the project's root. */
function isMainCheckout(
  context: Pick<HomeContext, "home">,
  known: Project,
  { root, gitDir }: Repository,
): boolean {
  if (root.startsWith(context.home.worktrees)) return false;
  return known.root === root || known.gitDir !== gitDir || !existsSync(configFile(known.root));
}

async function register(
  context: Pick<HomeContext, "env" | "store">,
  repository: Repository,
): Promise<Project> {
  const { root, gitDir } = repository;
  const { projects } = context.store;
  const previous = projects.withGitDir(gitDir);
  const defaultTrunk = await guessedTrunk(repository);
  const project = context.store.transaction(() => {
    const now = projects.withGitDir(gitDir);
    // Another process has registered it meanwhile.
    if (now && (now.id !== previous?.id || isAtItsPath(now))) return now;
    freePath(context.store, gitDir);
    return projects.add({ root, gitDir, path: context.env.PATH ?? "", defaultTrunk });
  });
  await markRepository(context.store, project, repository);
  return projects.get(project.id);
}

/**
 * The project that contains `folder`, registered if new and updated if moved. `recordsPath` stores
 * this process's PATH, so that sessions get it whichever process runs the engine. Pass false unless
 * you start work. Throws a refusal.
 */
export async function projectAt(
  context: HomeContext,
  folder: string,
  recordsPath = true,
): Promise<Project> {
  const owner = ownerOfWorktree(context, folder);
  if (owner) return owner;
  const repository = await findRepository(folder, context.env);
  const known = await recognise(context.store, repository);
  if (!known) return register(context, repository);
  if (isMainCheckout(context, known, repository)) {
    await adopt(context, known, repository);
    const path = context.env.PATH ?? "";
    if (recordsPath && known.path !== path) context.store.projects.update(known.id, { path });
  }
  return context.store.projects.get(known.id);
}

/** A `projectAt` for a caller that may not make a project of any folder. Throws a refusal. */
export async function projectSetUpAt(context: HomeContext, folder: string): Promise<Project> {
  const { root } = (await viewAt(context, folder)).project;
  if (existsSync(configFile(root))) return projectAt(context, folder, false);
  throw new Refusal(`${root} is not set up for Millwright.`, 'Run "millwright init" there.');
}

/** A read-only `projectAt`. The context that it returns acts as if the project were registered. */
export async function viewAt(
  context: HomeContext,
  folder: string,
): Promise<{ context: HomeContext; project: Project }> {
  const owner = ownerOfWorktree(context, folder);
  if (owner) return { context, project: owner };
  const repository = await findRepository(folder, context.env);
  const { root, gitDir } = repository;
  const known = await recognise(context.store, repository);
  if (known && !isMainCheckout(context, known, repository)) return { context, project: known };
  const path = context.env.PATH ?? "";
  const project = known
    ? { ...known, root, gitDir, folder: folderOf(known).whole, origins: null }
    : unregistered({ root, gitDir, path, defaultTrunk: await guessedTrunk(repository) });
  const projects = context.store.projects.assuming(project);
  return { context: { ...context, store: { ...context.store, projects } }, project };
}
