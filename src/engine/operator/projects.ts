// Finding the project that a folder belongs to, and setting a new one up.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { combinedChecks, firstConfigText, writeFirstConfig } from "../../config/first-config";
import { configFile } from "../../config/project-config";
import { readSettings } from "../../config/settings";
import { detectToolchains, type Toolchain } from "../../config/toolchains";
import { type Obstacle, Refusal } from "../../core/refusal";
import { keptWork } from "../../git/work-refs";
import {
  findRepository,
  guessTrunk,
  identityObstacle,
  ignoredAmong,
  type Repository,
} from "../../git/repository";
import { grantsKey, grantsOf } from "../../sessions/access/host";
import { secretsNamedByProject, secretValue } from "../../sessions/access/setup-secrets";
import type { Project } from "../../store/projects";
import { isWithin, real } from "../../system/paths";
import { grantTo } from "../decisions/access";
import type { Line } from "../line";
import { worktreePath } from "../runs/pool";

async function trunkOf(repository: Repository): Promise<string> {
  const trunk = await guessTrunk(repository);
  if (trunk !== undefined) return trunk;
  throw new Refusal(
    `The repository at ${repository.root} has no commits on any branch yet.`,
    "Make a first commit on a branch, then try again.",
  );
}

/** The project whose repository has gone from where it was, and whose unlanded work is in this one. */
async function movedProject(line: Line, repository: Repository): Promise<Project | undefined> {
  const gone = line.store.projects.all().filter(({ gitDir }) => !existsSync(gitDir));
  if (gone.length === 0) return undefined;
  const kept = new Set(await keptWork(repository.git));
  const holdsWorkOf = ({ id }: Project): boolean =>
    line.store.tasks
      .ofProject(id)
      .some(({ progress: { work } }) => work !== null && kept.has(work.commit));
  return gone.find(holdsWorkOf);
}

/** Git is not asked, since such a worktree's git folder is its own, and set-up may have written it. */
function ownerOfWorktree(line: Line, folder: string): Project | undefined {
  const { projects, worktrees } = line.store;
  const pathsOf = (project: Project): string[] =>
    worktrees.ofProject(project.id).map((worktree) => worktreePath(line, project, worktree));
  return projects.all().find((project) => isWithin(real(folder), pathsOf(project)));
}

/**
 * The project of the repository that contains `folder`, registered if it is new. Its PATH is taken
 * from this process, so it does not matter which process leads. A caller that only looks, as a
 * status bar's script would, should leave the PATH alone. Throws a refusal.
 */
export async function projectAt(line: Line, folder: string, recordsPath = true): Promise<Project> {
  const owner = ownerOfWorktree(line, folder);
  if (owner) return owner;
  const repository = await findRepository(folder, line.env);
  const { root, gitDir } = repository;
  const { projects } = line.store;
  const known = projects.withGitDir(gitDir) ?? (await movedProject(line, repository));
  const path = known && !recordsPath ? known.path : (line.env.PATH ?? "");
  if (!known) {
    const defaultTrunk = await trunkOf(repository);
    return line.store.transaction(
      () => projects.withGitDir(gitDir) ?? projects.add({ root, gitDir, path, defaultTrunk }),
    );
  }
  // Another checkout of the same repository, such as a task's own, does not become its home.
  const isHome =
    known.root === root ||
    (!existsSync(configFile(known.root)) && !root.startsWith(line.home.worktrees));
  if (isHome && (known.root !== root || known.path !== path))
    projects.update(known.id, { root, gitDir, path });
  return projects.get(known.id);
}

export type SetupProposal = {
  project: Project;
  configFile: string;
  /** The config exists, and is left as it is. */
  isSetUp: boolean;
  trunk: string;
  toolchains: Toolchain[];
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
