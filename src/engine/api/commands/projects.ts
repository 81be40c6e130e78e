// Finding a folder's project, and setting up a new one.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { combinedChecks, firstConfigText, writeFirstConfig } from "../../../config/first-config";
import { configFile } from "../../../config/project-config";
import { readSettings } from "../../../config/settings";
import { detectToolchains } from "../../../config/toolchains";
import { type Obstacle, Refusal } from "../../../core/refusal";
import type { Detected } from "../../../core/toolchains/toolchain";
import {
  findRepository,
  guessTrunk,
  identityObstacle,
  ignoredAmong,
  type Repository,
} from "../../../git/repository";
import { grantsKey, grantsOf } from "../../../sessions/access/host";
import { secretsNamedByProject, secretValue } from "../../../sessions/access/setup-secrets";
import { folderOf, type Project, unregistered } from "../../../store/projects";
import { isWithin, real } from "../../../system/paths";
import { adopt, markRepository, recognise, freePath } from "../../repository/recognise";
import type { HomeContext } from "../../state/context";
import { isAtItsPath } from "../../state/repository-presence";
import { grantTo } from "../../worktrees/denials";
import { worktreePath } from "../../worktrees/pool";

async function trunkOf(repository: Repository): Promise<string> {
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
  const defaultTrunk = await trunkOf(repository);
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
    : unregistered({ root, gitDir, path, defaultTrunk: await trunkOf(repository) });
  const projects = context.store.projects.assuming(project);
  return { context: { ...context, store: { ...context.store, projects } }, project };
}

export type SetupProposal = {
  project: Project;
  configFile: string;
  /** The config exists, and is left as it is. */
  isSetUp: boolean;
  trunk: string;
  toolchains: Detected[];
  checks: Record<string, string>;
  /** Ignored files that worktrees may need. They can hold secrets, so only a person may say yes. */
  copyable: string[];
  /** Where the toolchains fetch from. Empty once the project has grants. */
  hosts: string[];
  /** Variables that the package managers' settings name. Only a person may grant one. */
  secrets: { name: string; hasValue: boolean }[];
  warnings: Obstacle[];
};

/** Detects a configuration, without writing in the repository. Throws a refusal. */
export async function proposeSetup(context: HomeContext, folder: string): Promise<SetupProposal> {
  const project = await projectAt(context, folder);
  const repository = await findRepository(project.root, context.env);
  const file = configFile(project.root);
  const isSetUp = existsSync(file);
  const toolchains = detectToolchains(project.root, context.env);
  const checks = combinedChecks(toolchains);
  const envFiles = [".env", ".env.local", ".env.test"].filter((name) =>
    existsSync(join(project.root, name)),
  );

  const settings = readSettings(context.home.settingsFile);
  const host = { ...context, project, settings };
  const wantsHosts =
    settings.sandbox.mode !== "off" && !(grantsKey(host) in settings.sandbox.grants);
  const hosts = wantsHosts ? [...new Set(toolchains.flatMap((one) => one.hosts))] : [];
  const secrets = secretsNamedByProject(host)
    .filter((name) => !grantsOf(host).setupSecrets.includes(name))
    .map((name) => ({ name, hasValue: secretValue(host, name) !== undefined }));

  const noChecks = {
    because: "No checks were found, so no task can be added yet.",
    next: 'Name one in the config, or write "checks: none" there to land untested changes.',
  };
  const lacksChecks = !isSetUp && Object.keys(checks).length === 0;
  const warnings = [lacksChecks ? noChecks : undefined, await identityObstacle(repository)];
  return {
    project,
    configFile: file,
    isSetUp,
    trunk: await trunkOf(repository),
    toolchains,
    checks,
    copyable: isSetUp ? [] : await ignoredAmong(repository, envFiles),
    hosts,
    secrets,
    warnings: warnings.filter((warning) => warning !== undefined),
  };
}

export type SetupAnswers = { copy: string[]; hosts: string[]; setupSecrets: string[] };

export function applySetup(
  context: Pick<HomeContext, "env" | "home">,
  proposal: SetupProposal,
  answers: SetupAnswers,
): void {
  const { project, trunk, toolchains, isSetUp } = proposal;
  const { copy, hosts, setupSecrets } = answers;
  if (!isSetUp) writeFirstConfig(project.root, firstConfigText(trunk, toolchains, copy));
  if (hosts.length + setupSecrets.length > 0) grantTo(context, project, { hosts, setupSecrets });
}
