import { existsSync } from "node:fs";
import { configFile, readProjectConfig } from "../../../config/project-config";
import { readSettings } from "../../../config/settings";
import { ConfigError, type Problem } from "../../../config/yaml-file";
import { Refusal, unlessRefused } from "../../../core/refusal";
import type { Task } from "../../../core/tasks/task";
import { canLand, isStartable, type Role, type Workflow } from "../../../core/workflows/workflow";
import { findRepository, guessTrunk } from "../../../git/repository";
import { grantsOf } from "../../../sessions/access/host";
import { secretsNamedByProject, secretValue } from "../../../sessions/access/setup-secrets";
import type { Line } from "../../state/context";
import { openSite, siteOf, staffOf } from "../../state/project-context";

/** A workflow that the operator can start. */
export type WorkflowChoice = {
  name: string;
  description: string;
  /** It can end in a commit. */
  lands: boolean;
  /** Some phase of it reads or asks, and does not edit. */
  hasProceedings: boolean;
  takesItems: boolean;
};

export type ConfigView = {
  configFile: string;
  isSetUp: boolean;
  /** Faults in the config, the settings, the roles and the workflows. */
  problems: Problem[];
  workflows: WorkflowChoice[];
};

function choiceOf(workflow: Workflow, roles: ReadonlyMap<string, Role>): WorkflowChoice {
  const phases = Object.values(workflow.phases);
  return {
    name: workflow.name,
    description: workflow.description,
    lands: canLand(workflow),
    hasProceedings: phases.some(({ role }) => roles.get(role)?.access !== "edit"),
    takesItems: workflow.phases[workflow.start]?.each === true,
  };
}

export function configOf(line: Line, projectId: number): ConfigView {
  const project = line.store.projects.get(projectId);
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
  if (isSetUp) attempt(() => readProjectConfig(project.root));
  attempt(() => readSettings(line.home.settingsFile));
  const staff = attempt(() => staffOf(line, project));
  const workflows = staff
    ? [...staff.workflows.values()].filter(isStartable).map((one) => choiceOf(one, staff.roles))
    : [];
  return { configFile: file, isSetUp, problems, workflows };
}

/** Throws the refusal that a broken config, or with no project broken settings, would cause. */
export function requireSoundConfig(line: Line, projectId: number | undefined): void {
  readSettings(line.home.settingsFile);
  const problems = projectId === undefined ? [] : configOf(line, projectId).problems;
  // The broken files may be those of a branch that the operator is only looking at.
  const canGoOn = (task: Task): boolean =>
    task.projectId === projectId && unlessRefused(() => siteOf(line, task)) !== undefined;
  if (problems.length > 0 && !line.store.tasks.open().some(canGoOn))
    throw new ConfigError(problems);
}


export type Standing = "noRepository" | "noCommits" | "notSetUp" | "setUp";

/** How far a folder is from being a project. It needs no store, and registers nothing. */
export async function standingOf(folder: string, env: NodeJS.ProcessEnv): Promise<Standing> {
  const repository = await findRepository(folder, env).catch((error: unknown) => {
    if (error instanceof Refusal) return undefined;
    throw error;
  });
  if (!repository) return "noRepository";
  if ((await guessTrunk(repository)) === undefined) return "noCommits";
  return existsSync(configFile(repository.root)) ? "setUp" : "notSetUp";
}



/** Those that are granted or that the project's settings name, and that this process lacks. */
export function missingSetupSecrets(line: Line, projectId: number): string[] {
  const site = openSite(line, projectId);
  const names = [...grantsOf(site).setupSecrets, ...secretsNamedByProject(site)];
  return names.filter((name) => secretValue(site, name) === undefined);
}

