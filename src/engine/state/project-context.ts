import { join } from "node:path";
import { browserSources } from "../../config/browser-files";
import { configFile, type ProjectConfig, readProjectConfig } from "../../config/project-config";
import { readSettings, type Settings } from "../../config/settings";
import { shippedStaff } from "../../config/shipped-staff";
import { holdsStaff, readStaff, type Staff, staffSources } from "../../config/roles-and-workflows";
import { Refusal, unlessRefused } from "../../core/refusal";
import type { Task, Tip } from "../../core/tasks/task";
import type { Wake } from "../../core/tasks/wait";
import type { Phase, Role, Workflow } from "../../core/workflows/workflow";
import { gateNames } from "../../gates/catalogue";
import { Git } from "../../git/git";
import { worktreesIn } from "../../git/registrations";
import { upstreamRef } from "../../git/remote";
import { branchFiles, gitConfigFiles, knownTip, type Repository } from "../../git/repository";
import { runners } from "../../sessions/runners/table";
import type { Project } from "../../store/projects";
import { fingerprint } from "../../system/fingerprint";
import { isWithin } from "../../system/paths";
import type { Line } from "./context";
import { refuseIfAway } from "./repository-presence";
import { type Halt, ready, type Step, waitFor } from "./step";
import { readOnBranch, trunkOf } from "./target-branch";

/** Set for every git that works for a home, so that the next engine can tell when they are done. */
export const ENGINE_MARK = "MILLWRIGHT_GIT_FOR";

/** A project with everything read that a step needs to know about it. */
export type Site = Line & {
  project: Project;
  repository: Repository;
  config: ProjectConfig;
  settings: Settings;
  staff: Staff;
  /** The branch that work lands on. The config, roles and workflows are that branch's. */
  trunk: string;
  /** Where its tip is read: the branch itself, or what has been fetched of the forge's. */
  trunkRef: string;
  /** Wakes on any change to trunk or the config since the site was opened. */
  whenTrunkOrConfigChanges: Wake;
  /** Whether a denial may become a ballot, and an outage a wait. Otherwise the command has simply failed. */
  mayAsk: boolean;
  projectFolders: () => string[];
};

export function whenFilesChange(paths: string[]): Wake {
  return { by: "files", paths, fingerprint: fingerprint(paths) };
}

export function repositoryOf(line: Line, { root, gitDir, path }: Project): Repository {
  const env = { ...line.env, PATH: path, [ENGINE_MARK]: line.home.root };
  return { root, gitDir, git: new Git(root, env) };
}

function staffFolders(line: Line, { root }: Pick<Project, "root">): [builtIn: string, own: string] {
  return [line.installation.agents, join(root, ".millwright")];
}

/** A project's own role can break a built-in workflow, so with any file of its own all are checked. */
export function staffOf(line: Line, project: Pick<Project, "root">): Staff {
  const [builtIn, own] = staffFolders(line, project);
  return holdsStaff(own)
    ? readStaff([builtIn, own], gateNames)
    : shippedStaff(line.installation.dist);
}

export function configSources(line: Line, project: Project): string[] {
  const staff = staffSources(staffFolders(line, project));
  const repository = repositoryOf(line, project);
  const tasks = line.store.tasks.open().filter(({ projectId }) => projectId === project.id);
  const targets = new Set(tasks.flatMap(({ target }) => target ?? []));
  return [
    configFile(project.root),
    line.home.settingsFile,
    ...staff,
    ...browserSources(project.root),
    ...runners.flatMap((runner) => runner.settingsFiles?.(line.env, project.root) ?? []),
    ...gitConfigFiles(repository),
    ...[...targets].flatMap((target) => branchFiles(repository, target)),
  ];
}

/** Every project's checkouts and git folder, the operator's linked worktrees among them. */
function projectFolders(line: Line): string[] {
  return line.store.projects.all().flatMap((project) => {
    const linked = worktreesIn(repositoryOf(line, project), "").map(({ path }) => path);
    const theirs = linked.filter((path) => !isWithin(path, [line.home.root]));
    return [project.root, project.gitDir, ...theirs];
  });
}

/**
 * For the project's trunk, unless a `target` is named. Throws a refusal if the config, the settings,
 * a role or a workflow cannot be used.
 */
export function openSite(line: Line, projectId: number, target: string | null = null): Site {
  const project = line.store.projects.get(projectId);
  refuseIfAway(project);
  const repository = repositoryOf(line, project);
  const trunk = target ?? trunkOf(line.home, repository, project);
  const { config, staff } = readOnBranch(line.home, repository, trunk, (root) => ({
    config: readProjectConfig(root),
    staff: staffOf(line, { root }),
  }));
  const trunkRef = config.land.via === "local" ? trunk : upstreamRef(trunk);
  const watched = [
    configFile(project.root),
    line.home.settingsFile,
    ...branchFiles(repository, trunkRef),
  ];
  return {
    ...line,
    project,
    repository,
    config,
    settings: readSettings(line.home.settingsFile),
    staff,
    trunk,
    trunkRef,
    whenTrunkOrConfigChanges: whenFilesChange(watched),
    mayAsk: true,
    projectFolders: () => projectFolders(line),
  };
}

export function siteOf(line: Line, task: Task): Site {
  return openSite(line, task.projectId, task.target);
}

/** For work that can simply be put off while the settings file is broken. */
export function usableSettings(line: Line): Settings | undefined {
  return unlessRefused(() => readSettings(line.home.settingsFile));
}

export function waitForBranch(site: Site): Halt {
  return waitFor({
    because: `There is no branch "${site.trunk}" to land on.`,
    next: 'Create it, or retry to land on the branch that "trunk" names in .millwright/config.yaml.',
    topic: "noBranch",
    wake: site.whenTrunkOrConfigChanges,
  });
}

/** Until the forge has first been reached, the local branch stands in for its trunk. */
export async function trunkTip(site: Site): Promise<Step<Tip>> {
  const { repository, trunk, trunkRef } = site;
  const tip = (await knownTip(repository, trunkRef)) ?? (await knownTip(repository, trunk));
  return tip ? ready(tip) : waitForBranch(site);
}

/** Throws a refusal if the workflow no longer has the phase that the task is in. */
export function workflowOf(site: Site, task: Task): Workflow {
  const workflow = site.staff.workflows.get(task.workflow);
  if (workflow?.phases[task.progress.phase]) return workflow;
  throw new Refusal(
    `The workflow "${task.workflow}" with the phase "${task.progress.phase}" is gone.`,
    "Put its file back in .millwright/workflows, or cancel the task.",
  );
}

/** For an item its specialist is the phase's role, and a job may name the first phase's. */
export function phaseOf(site: Site, task: Task): Phase {
  const { phase: name, firstPhase, item, role } = task.progress;
  const phase = workflowOf(site, task).phases[name] as Phase;
  if (phase.specialists) return { ...phase, role: item?.specialist ?? "" };
  return role !== null && name === firstPhase ? { ...phase, role } : phase;
}

export function roleNamed(site: Site, name: string): Role {
  const role = site.staff.roles.get(name);
  if (role) return role;
  throw new Refusal(`There is no role "${name}".`, "Put its file back, or reinstall Millwright.");
}


export function taskIn(line: Line, project: Project, id: number): Task {
  const task = line.store.tasks.find(id);
  if (task?.projectId === project.id) return task;
  throw new Refusal(`This project has no task #${id}.`, 'See its tasks with "millwright list".');
}

