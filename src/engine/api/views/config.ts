// A project's configuration: whether it is set up, its errors, and the workflows that it offers.
import { existsSync } from "node:fs";
import { closest } from "fastest-levenshtein";
import { configFile, readProjectConfig } from "../../../config/project-config";
import { readSettings } from "../../../config/settings";
import { ConfigError, placeOf, type Problem } from "../../../config/yaml-file";
import { ignoreRefusal, unlessRefused } from "../../../core/refusal";
import type { Task } from "../../../core/tasks/task";
import { canLand, isStartable, type Role, type Workflow } from "../../../core/workflows/workflow";
import { branchNames } from "../../../git/branches";
import { branchFiles, findRepository, guessTrunk, type Repository } from "../../../git/repository";
import { grantsOf } from "../../../sessions/access/host";
import { secretsNamedByProject, secretValue } from "../../../sessions/access/setup-secrets";
import { FileMemo } from "../../../system/fingerprint";
import type { HomeContext } from "../../state/context";
import {
  contextOfTask,
  definitionsOf,
  openProject,
  repositoryOf,
} from "../../state/project-context";

export type WorkflowChoice = {
  name: string;
  description: string;
  /** It can end in a commit. */
  lands: boolean;
  /** It has a phase that reads or asks instead of editing. */
  hasDiscussion: boolean;
  takesItems: boolean;
};

export type ConfigView = {
  configFile: string;
  isSetUp: boolean;
  /** Errors in the config, the settings, the roles and the workflows. */
  problems: Problem[];
  workflows: WorkflowChoice[];
};

function choiceOf(workflow: Workflow, roles: ReadonlyMap<string, Role>): WorkflowChoice {
  const phases = Object.values(workflow.phases);
  return {
    name: workflow.name,
    description: workflow.description,
    lands: canLand(workflow),
    hasDiscussion: phases.some(({ role }) => roles.get(role)?.access !== "edit"),
    takesItems: workflow.phases[workflow.start]?.each === true,
  };
}

const localBranches = new FileMemo<string[]>();

/** Throws if the config is invalid too. The trunk of pull requests may be only on the forge so far. */
function requireKnownTrunk(repository: Repository): void {
  const { trunk, land } = readProjectConfig(repository.root);
  if (trunk === undefined || land.via !== "local") return;
  const files = branchFiles(repository, trunk);
  // Every refresh of a window asks, so git runs only when it must.
  if (existsSync(files[0] ?? "")) return;
  const names = localBranches.get(files, () => branchNames(repository));
  if (names.length === 0 || names.includes(trunk)) return;
  const message = `trunk: there is no branch "${trunk}". Did you mean "${closest(trunk, names)}"?`;
  throw new ConfigError([{ ...placeOf(configFile(repository.root), ["trunk"]), message }]);
}

export function configOf(
  context: Pick<HomeContext, "env" | "home" | "installation" | "store">,
  projectId: number,
): ConfigView {
  const project = context.store.projects.get(projectId);
  const problems: Problem[] = [];
  const attempt = <T>(read: () => T): T | undefined => {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      problems.push(...error.problems);
      return undefined;
    }
  };
  const file = configFile(project.root);
  const isSetUp = existsSync(file);
  if (isSetUp) attempt(() => requireKnownTrunk(repositoryOf(context, project)));
  attempt(() => readSettings(context.home.settingsFile));
  const definitions = attempt(() => definitionsOf(context, project));
  const workflows = definitions
    ? [...definitions.workflows.values()]
        .filter(isStartable)
        .map((one) => choiceOf(one, definitions.roles))
    : [];
  return { configFile: file, isSetUp, problems, workflows };
}

/** Throws if the settings are invalid, or if the config is and no open task can run regardless. */
export function requireSoundConfig(context: HomeContext, projectId: number | undefined): void {
  readSettings(context.home.settingsFile);
  const problems = projectId === undefined ? [] : configOf(context, projectId).problems;
  // The invalid files may belong to a branch that the operator has only checked out to read.
  const canGoOn = (task: Task): boolean =>
    task.projectId === projectId && unlessRefused(() => contextOfTask(context, task)) !== undefined;
  if (problems.length > 0 && !context.store.tasks.open().some(canGoOn))
    throw new ConfigError(problems);
}

export type FolderStatus = "noRepository" | "noCommits" | "notSetUp" | "setUp";

/** Which set-up step a folder has reached. It needs no store, and registers nothing. */
export async function folderStatusOf(
  folder: string,
  env: NodeJS.ProcessEnv,
): Promise<FolderStatus> {
  const repository = await findRepository(folder, env).catch(ignoreRefusal);
  if (!repository) return "noRepository";
  if ((await guessTrunk(repository)) === undefined) return "noCommits";
  return existsSync(configFile(repository.root)) ? "setUp" : "notSetUp";
}

/** The secrets that set-up is granted or that the project names, and that this process lacks. */
export function missingSetupSecrets(homeContext: HomeContext, projectId: number): string[] {
  const context = openProject(homeContext, projectId);
  const names = [...grantsOf(context).setupSecrets, ...secretsNamedByProject(context)];
  return names.filter((name) => secretValue(context, name) === undefined);
}
