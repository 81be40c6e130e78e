// Finds which project a repository is after a move or a new clone, and records that.
import { addGrants } from "../../config/settings-edits";
import { wake } from "../../core/tasks/moves";
import { hasMark, originsOf, presentAmong, remoteOf, writeMark } from "../../git/identity";
import { guessTrunk, type Repository } from "../../git/repository";
import { grantsKey } from "../../sessions/access/host";
import { folderOf, type Project } from "../../store/projects";
import type { Store } from "../../store/store";
import { real } from "../../system/paths";
import type { HomeContext } from "../state/context";
import { usableSettings } from "../state/project-context";
import { isAtItsPath } from "../state/repository-presence";
import { logProjectEvent, moveTask } from "../state/transitions";

const MAX_TASKS_AS_EVIDENCE = 200;

type Similarity = { sharesHistory: boolean; sharesRemote: boolean; holdsItsWork: boolean };

async function similarity(
  store: Store,
  project: Project,
  repository: Repository,
): Promise<Similarity> {
  const tasks = store.tasks.ofProject(project.id).slice(-MAX_TASKS_AS_EVIDENCE);
  const own = tasks.flatMap(({ commit, build: { work } }) => [
    ...(commit === null ? [] : [commit]),
    ...(work && work.commit !== work.base.commit ? [work.commit] : []),
  ]);
  const history = [
    ...tasks.flatMap(({ build }) => build.work?.base.commit ?? []),
    ...[project.origins?.firstCommit ?? []].flat(),
  ];
  const present = await presentAmong(repository.git, [...own, ...history]);
  const remote = await remoteOf(repository);
  return {
    sharesHistory: present.size > 0,
    sharesRemote: remote !== null && [project.origins?.remote, project.root].includes(remote),
    holdsItsWork: own.some((commit) => present.has(commit)),
  };
}

/**
 * It changes nothing. A copy or a clone is a project of its own for as long as the original is in
 * its place, so that no task follows a second repository.
 */
export async function recognise(
  store: Store,
  repository: Repository,
): Promise<Project | undefined> {
  const { gitDir } = repository;
  const atPath = store.projects.withGitDir(gitDir);
  if (atPath && hasMark(gitDir, atPath.uid)) return atPath;
  const all = store.projects.all();
  const behindLink = all.find((one) => one.gitDir !== gitDir && real(one.gitDir) === gitDir);
  if (behindLink && isAtItsPath(behindLink)) return behindLink;
  const gone = all.filter((project) => !isAtItsPath(project));
  // A copy has the marks of its original too, which are older.
  const moved = gone.findLast(({ uid }) => hasMark(gitDir, uid));
  if (moved) return moved;
  if (atPath?.origins === null) return atPath;
  // A clone has its remote before it has its commits, and a branch only after them.
  if (gone.length === 0 || (await guessTrunk(repository)) === undefined) return undefined;

  if (atPath) {
    const { sharesHistory, sharesRemote } = await similarity(store, atPath, repository);
    if (sharesHistory || sharesRemote) return atPath;
  }
  // Elsewhere, history alone is too little: two projects may have begun from one template.
  for (const project of gone.toReversed()) {
    const alike = await similarity(store, project, repository);
    if (alike.holdsItsWork || (alike.sharesHistory && alike.sharesRemote)) return project;
  }
  return undefined;
}

/** Its folders in the home keep their name, since sessions may be running in them. */
function relocate(store: Store, project: Project, to: Pick<Project, "root" | "gitDir">): void {
  store.projects.update(project.id, { ...to, folder: folderOf(project).whole });
}

/** Frees the path for another project. The old one keeps its tasks, and is found by its mark. */
export function freePath(store: Store, gitDir: string): void {
  const earlier = store.projects.withGitDir(gitDir);
  if (!earlier) return;
  const root = `${earlier.root} (replaced)`;
  relocate(store, earlier, { root, gitDir: `${gitDir} (replaced ${earlier.uid})` });
}

export async function markRepository(
  store: Store,
  project: Project,
  repository: Repository,
): Promise<void> {
  const origins = await originsOf(repository, project.defaultTrunk);
  writeMark(repository.gitDir, project.uid);
  store.projects.update(project.id, { origins });
}

/** Copies the project's grants to its new folder, since the settings key them by folder. */
function carryGrants(
  context: Pick<HomeContext, "env" | "home">,
  project: Project,
  root: string,
): void {
  const settings = usableSettings(context);
  if (!settings) return;
  const keyAt = (folder: string): string =>
    grantsKey({ env: context.env, settings, project: { root: folder } });
  const grants = settings.sandbox.grants[keyAt(project.root)];
  if (grants && !(keyAt(root) in settings.sandbox.grants))
    addGrants(context.home.settingsFile, root, grants);
}

/** Makes this checkout the project's own. */
export async function adopt(
  context: HomeContext,
  project: Project,
  repository: Repository,
): Promise<void> {
  const { store } = context;
  const { root, gitDir } = repository;
  const isMarked = hasMark(gitDir, project.uid);
  const isNewClone = !isMarked && (project.origins !== null || real(project.gitDir) !== gitDir);
  if (isMarked && root !== project.root) carryGrants(context, project, root);
  if (isNewClone || root !== project.root || gitDir !== project.gitDir) {
    store.transaction(() => {
      if (store.projects.withGitDir(gitDir)?.id !== project.id) freePath(store, gitDir);
      relocate(store, project, { root, gitDir });
      store.projects.update(project.id, { workBranchFault: null });
      if (isNewClone) {
        store.projects.update(project.id, { pagesFolder: null });
        store.duePages.markAllDue(project.id);
      }
      for (const task of store.tasks.openIn(project.id))
        if (task.wait?.wake.by === "files") moveTask(context, task, wake);
      const news = isNewClone ? "is a new clone" : "has moved";
      logProjectEvent(context, project.id, `The repository ${news}: ${root}`);
    });
  }
  if (!isMarked || project.origins === null) await markRepository(store, project, repository);
}
