import { existsSync } from "node:fs";
import { configFile, readProjectConfig } from "../../config/project-config";
import { readSettings } from "../../config/settings";
import { ConfigError, type Problem } from "../../config/yaml-file";
import { isSeeded } from "../../core/workflow";
import type { Line } from "../line";
import { staffOf } from "../site";

export type ConfigView = {
  configFile: string;
  isSetUp: boolean;
  /** Faults in the config, the settings, the roles and the workflows. */
  problems: Problem[];
  /** Those that the operator can start. */
  workflows: { name: string; description: string; takesItems: boolean }[];
};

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
  const workflows = [...(attempt(() => staffOf(line, project))?.workflows.values() ?? [])];
  return {
    configFile: file,
    isSetUp,
    problems,
    workflows: workflows
      .filter((one) => !isSeeded(one))
      .map(({ name, description, phases, start }) => {
        return { name, description, takesItems: phases[start]?.each === true };
      }),
  };
}

/** Throws the refusal that a broken config, or with no project broken settings, would cause. */
export function requireSoundConfig(line: Line, projectId: number | undefined): void {
  readSettings(line.home.settingsFile);
  const problems = projectId === undefined ? [] : configOf(line, projectId).problems;
  if (problems.length > 0) throw new ConfigError(problems);
}
