// Finding the project that a folder belongs to, and setting a new one up.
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
import { grantTo } from "../../worktrees/denials";
import type { Line } from "../../state/context";
import { isAtItsPath } from "../../state/repository-presence";
import { adopt, mark, recognise, vacate } from "../../repository/recognise";
import { worktreePath } from "../../worktrees/pool";

async function trunkOf(repository: Repository): Promise<string> {
  const trunk = await guessTrunk(repository);
  if (trunk !== undefined) return trunk;
  throw new Refusal(
    `The repository at ${repository.root} has no commits on any branch yet.`,
    "Make a first commit on a branch, then try again.",
  );
}

/** Git is not asked, since such a worktree's git folder is its own, and set-up may have written it. */
function ownerOfWorktree(line: Line, folder: string): Project | undefined {
  const { projects, worktrees } = line.store;
  const pathsOf = (project: Project): string[] =>
    worktrees.ofProject(project.id).map((worktree) => worktreePath(line, project, worktree));
  return projects.all().find((project) => isWithin(real(folder), pathsOf(project)));
}

/** Another checkout of the same repository, such as a task's own, does not become its home. */
function isItsHome(line: Line, known: Project, { root, gitDir }: Repository): boolean {
  if (root.startsWith(line.home.worktrees)) return false;
  return known.root === root || known.gitDir !== gitDir || !existsSync(configFile(known.root));
}

async function register(line: Line, repository: Repository): Promise<Project> {
  const { root, gitDir } = repository;
  const { projects } = line.store;
  const stranger = projects.withGitDir(gitDir);
  const defaultTrunk = await trunkOf(repository);
  const project = line.store.transaction(() => {
    const now = projects.withGitDir(gitDir);
    // Another process has registered it meanwhile.
    if (now && (now.id !== stranger?.id || isAtItsPath(now))) return now;
    vacate(line, gitDir);
    return projects.add({ root, gitDir, path: line.env.PATH ?? "", defaultTrunk });
  });
  await mark(line, project, repository);
  return projects.get(project.id);
}

/**
 * The project of the repository that contains `folder`, registered if it is new and followed if it
 * has moved. Its PATH is taken from this process, so it does not matter which process leads. A
 * caller that sets no work going should leave the PATH alone. Throws a refusal.
 */
export async function projectAt(line: Line, folder: string, recordsPath = true): Promise<Project> {
  const owner = ownerOfWorktree(line, folder);
  if (owner) return owner;
  const repository = await findRepository(folder, line.env);
  const known = await recognise(line, repository);
  if (!known) return register(line, repository);
  if (isItsHome(line, known, repository)) {
    await adopt(line, known, repository);
    const path = line.env.PATH ?? "";
    if (recordsPath && known.path !== path) line.store.projects.update(known.id, { path });
  }
  return line.store.projects.get(known.id);
}

/** For a caller that only reads. It sees what `projectAt` would make so, and nothing is written. */
export async function viewAt(
  line: Line,
  folder: string,
): Promise<{ line: Line; project: Project }> {
  const owner = ownerOfWorktree(line, folder);
  if (owner) return { line, project: owner };
  const repository = await findRepository(folder, line.env);
  const { root, gitDir } = repository;
  const known = await recognise(line, repository);
  if (known && !isItsHome(line, known, repository)) return { line, project: known };
  const path = line.env.PATH ?? "";
  const project = known
    ? { ...known, root, gitDir, folder: folderOf(known).whole, origins: null }
    : unregistered({ root, gitDir, path, defaultTrunk: await trunkOf(repository) });
  const projects = line.store.projects.assuming(project);
  return { line: { ...line, store: { ...line.store, projects } }, project };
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

/** Looks and proposes. It writes nothing in the repository. Throws a refusal. */
export async function proposeSetup(line: Line, folder: string): Promise<SetupProposal> {
  const project = await projectAt(line, folder);
  const repository = await findRepository(project.root, line.env);
  const file = configFile(project.root);
  const isSetUp = existsSync(file);
  const toolchains = detectToolchains(project.root, line.env);
  const checks = combinedChecks(toolchains);
  const envFiles = [".env", ".env.local", ".env.test"].filter((name) =>
    existsSync(join(project.root, name)),
  );

  const settings = readSettings(line.home.settingsFile);
  const host = { ...line, project, settings };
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

export function applySetup(line: Line, proposal: SetupProposal, answers: SetupAnswers): void {
  const { project, trunk, toolchains, isSetUp } = proposal;
  const { copy, hosts, setupSecrets } = answers;
  if (!isSetUp) writeFirstConfig(project.root, firstConfigText(trunk, toolchains, copy));
  if (hosts.length + setupSecrets.length > 0) grantTo(line, project, { hosts, setupSecrets });
}
