// Opens a project: the branch that work lands on, and the config that judges it there.
import { existsSync } from "node:fs";
import { join, sep } from "node:path";
import { browserSources } from "../../config/browser-files";
import { configFile, type ProjectConfig, readProjectConfig } from "../../config/project-config";
import {
  builtInDefinitions,
  definitionSources,
  holdsDefinitions,
  readDefinitions,
  type RolesAndWorkflows,
} from "../../config/roles-and-workflows";
import { readSettings, type Settings } from "../../config/settings";
import { Refusal, unlessRefused } from "../../core/refusal";
import type { Task, Tip } from "../../core/tasks/task";
import type { Wake } from "../../core/tasks/wait";
import type { Phase, Role, Workflow } from "../../core/workflows/workflow";
import { gateNames } from "../../gates/catalogue";
import { rootOnBranch } from "../../git/branch-folder";
import { Git } from "../../git/git";
import { worktreesIn } from "../../git/registrations";
import { upstreamRef } from "../../git/remote";
import { branchFiles, gitConfigFiles, knownTip, type Repository } from "../../git/repository";
import { runners } from "../../sessions/runners/table";
import type { Project } from "../../store/projects";
import type { Store } from "../../store/store";
import { fingerprint } from "../../system/fingerprint";
import type { Home } from "../../system/home";
import { isWithin } from "../../system/paths";
import type { GitContext, HomeContext } from "./context";
import { refuseIfMissing } from "./repository-presence";
import { type Halt, ready, type Step, waitFor } from "./step";

/** Calls `read` with the folder that holds the branch's `.millwright`. */
export function readOnBranch<T>(
  home: Home,
  repository: Repository,
  branch: string,
  read: (root: string) => T,
): T {
  const root = rootOnBranch(repository, branch, {
    folder: ".millwright",
    mainFile: ".millwright/config.yaml",
    copies: join(home.state, "configs"),
  });
  try {
    return read(root);
  } catch (error) {
    if (root === repository.root || !(error instanceof Refusal)) throw error;
    const because = error.because.replaceAll(root + sep, `${branch}:`);
    throw new Refusal(because, `Switch to ${branch}, and correct it there.`, error.fault);
  }
}

/** Where a new task lands. The branch that is checked out may be older than the config. */
export function trunkOf(home: Home, repository: Repository, { defaultTrunk }: Project): string {
  const config = existsSync(configFile(repository.root))
    ? readProjectConfig(repository.root)
    : readOnBranch(home, repository, defaultTrunk, readProjectConfig);
  return config.trunk ?? defaultTrunk;
}

/** Set for every git that works for a home, so that the next engine can tell when they are done. */
export const ENGINE_MARK = "MILLWRIGHT_GIT_FOR";

/** A project with everything read that a step needs to know about it. */
export type ProjectContext = HomeContext & {
  project: Project;
  repository: Repository;
  config: ProjectConfig;
  settings: Settings;
  definitions: RolesAndWorkflows;
  /** The branch that work lands on. The config, roles and workflows are that branch's. */
  trunk: string;
  /** Where its tip is read: the branch itself, or what has been fetched of the forge's. */
  trunkRef: string;
  /** Wakes on any change to trunk or the config since the context was opened. */
  whenTrunkOrConfigChanges: Wake;
  /** Whether a denial may become a ballot, and an outage a wait. Otherwise the command has simply failed. */
  mayAsk: boolean;
  projectFolders: () => string[];
};

export function whenFilesChange(paths: string[]): Wake {
  return { by: "files", paths, fingerprint: fingerprint(paths) };
}

export function repositoryOf(
  context: Pick<HomeContext, "env" | "home">,
  { root, gitDir, path }: Project,
): Repository {
  const env = { ...context.env, PATH: path, [ENGINE_MARK]: context.home.root };
  return { root, gitDir, git: new Git(root, env) };
}

export function repositoryWithId(context: GitContext, projectId: number): Repository {
  return repositoryOf(context, context.store.projects.get(projectId));
}

function definitionFolders(
  context: Pick<HomeContext, "installation">,
  { root }: Pick<Project, "root">,
): [builtIn: string, own: string] {
  return [context.installation.agents, join(root, ".millwright")];
}

/** A project's own role can break a built-in workflow, so with any file of its own all are checked. */
export function definitionsOf(
  context: Pick<HomeContext, "installation">,
  project: Pick<Project, "root">,
): RolesAndWorkflows {
  const [builtIn, own] = definitionFolders(context, project);
  return holdsDefinitions(own)
    ? readDefinitions([builtIn, own], gateNames)
    : builtInDefinitions(context.installation.dist);
}

export function configSources(context: HomeContext, project: Project): string[] {
  const definitions = definitionSources(definitionFolders(context, project));
  const repository = repositoryOf(context, project);
  const tasks = context.store.tasks.openIn(project.id);
  const targets = new Set(tasks.flatMap(({ target }) => target ?? []));
  return [
    configFile(project.root),
    context.home.settingsFile,
    ...definitions,
    ...browserSources(project.root),
    ...runners.flatMap((runner) => runner.settingsFiles?.(context.env, project.root) ?? []),
    ...gitConfigFiles(repository),
    ...[...targets].flatMap((target) => branchFiles(repository, target)),
  ];
}

/** Every project's checkouts and git folder, the operator's linked worktrees among them. */
function projectFolders(context: GitContext): string[] {
  return context.store.projects.all().flatMap((project) => {
    const linked = worktreesIn(repositoryOf(context, project), "").map(({ path }) => path);
    const theirs = linked.filter((path) => !isWithin(path, [context.home.root]));
    return [project.root, project.gitDir, ...theirs];
  });
}

/**
 * For the project's trunk, unless a `target` is named. Throws a refusal if the config, the settings,
 * a role or a workflow cannot be used.
 */
export function openProject(
  context: HomeContext,
  projectId: number,
  target: string | null = null,
): ProjectContext {
  const project = context.store.projects.get(projectId);
  refuseIfMissing(project);
  const repository = repositoryOf(context, project);
  const trunk = target ?? trunkOf(context.home, repository, project);
  const { config, definitions } = readOnBranch(context.home, repository, trunk, (root) => ({
    config: readProjectConfig(root),
    definitions: definitionsOf(context, { root }),
  }));
  const trunkRef = config.land.via === "local" ? trunk : upstreamRef(trunk);
  const watched = [
    configFile(project.root),
    context.home.settingsFile,
    ...branchFiles(repository, trunkRef),
  ];
  return {
    ...context,
    project,
    repository,
    config,
    settings: readSettings(context.home.settingsFile),
    definitions,
    trunk,
    trunkRef,
    whenTrunkOrConfigChanges: whenFilesChange(watched),
    mayAsk: true,
    projectFolders: () => [...projectFolders(context), ...(context.isolatedFrom?.() ?? [])],
  };
}

export function contextOfTask(context: HomeContext, task: Task): ProjectContext {
  return openProject(context, task.projectId, task.target);
}

/** For work that can simply be put off while the settings file is broken. */
export function usableSettings(context: Pick<HomeContext, "home">): Settings | undefined {
  return unlessRefused(() => readSettings(context.home.settingsFile));
}

export function waitForBranch(
  context: Pick<ProjectContext, "trunk" | "whenTrunkOrConfigChanges">,
): Halt {
  return waitFor({
    because: `There is no branch "${context.trunk}" to land on.`,
    next: 'Create it, or retry to land on the branch that "trunk" names in .millwright/config.yaml.',
    topic: "noBranch",
    wake: context.whenTrunkOrConfigChanges,
  });
}

/** Until the forge has first been reached, the local branch stands in for its trunk. */
export async function trunkTip(context: ProjectContext): Promise<Step<Tip>> {
  const { repository, trunk, trunkRef } = context;
  const tip = (await knownTip(repository, trunkRef)) ?? (await knownTip(repository, trunk));
  return tip ? ready(tip) : waitForBranch(context);
}

/** Throws a refusal if the workflow no longer has the phase that the task is in. */
export function workflowOf(context: Pick<ProjectContext, "definitions">, task: Task): Workflow {
  const workflow = context.definitions.workflows.get(task.workflow);
  if (workflow?.phases[task.progress.phase]) return workflow;
  throw new Refusal(
    `The workflow "${task.workflow}" with the phase "${task.progress.phase}" is gone.`,
    "Put its file back in .millwright/workflows, or cancel the task.",
  );
}

/** For an item its specialist is the phase's role, and a job may name the first phase's. */
export function phaseOf(context: Pick<ProjectContext, "definitions">, task: Task): Phase {
  const { phase: name } = task.progress;
  const { firstPhase, item, role } = task.origin;
  const phase = workflowOf(context, task).phases[name] as Phase;
  if (phase.specialists) return { ...phase, role: item?.specialist ?? "" };
  return role !== null && name === firstPhase ? { ...phase, role } : phase;
}

export function roleNamed(context: Pick<ProjectContext, "definitions">, name: string): Role {
  const role = context.definitions.roles.get(name);
  if (role) return role;
  throw new Refusal(`There is no role "${name}".`, "Put its file back, or reinstall Millwright.");
}

export function taskIn(store: Store, project: Project, id: number): Task {
  const task = store.tasks.find(id);
  if (task?.projectId === project.id) return task;
  const next = task
    ? `It is a task of ${store.projects.get(task.projectId).root}. Ask there.`
    : 'Look in the queue, or run "millwright list".';
  throw new Refusal(`This project has no task #${id}.`, next);
}
