// What setting up a project proposes, and writing it down once the operator has answered.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { configFile } from "../config/project-config";
import { readSettings, type Settings } from "../config/settings";
import type { Obstacle } from "../core/refusal";
import { guessedTrunk, projectAt } from "../engine/api/commands/projects";
import type { HomeContext } from "../engine/state/context";
import { grantTo } from "../engine/worktrees/denials";
import { findRepository, identityObstacle, ignoredAmong } from "../git/repository";
import { grantsKey, grantsOf } from "../sessions/access/host";
import { secretsNamedByProject, secretValue } from "../sessions/access/setup-secrets";
import { findProgram } from "../sessions/find-program";
import { runnerOf } from "../sessions/runners/table";
import type { Project } from "../store/projects";
import { isTest } from "./choose-checks";
import { type Detection, detectProject } from "./detect";
import { firstConfigText, writeFirstConfig } from "./first-config";

export type SetupProposal = {
  project: Project;
  configFile: string;
  /** The config exists, and is left as it is. */
  isSetUp: boolean;
  trunk: string;
  found: Detection;
  /** There is a config with checks, or there will be. */
  canRehearse: boolean;
  isConfined: boolean;
  /** Ignored files that worktrees may need. They can hold secrets, so only a person may say yes. */
  copyable: string[];
  /** Where the toolchains fetch from. Empty once the project has grants. */
  hosts: string[];
  /** Variables that the package managers' settings name. Only a person may grant one. */
  secrets: { name: string; hasValue: boolean }[];
  /** The operator's own that are not granted yet. Only a person may grant one. */
  mcpServers: string[];
  /** Of the channels whose program is not installed. */
  missingAgents: Obstacle[];
  warnings: Obstacle[];
};

function missingAgents({ channels }: Settings, env: NodeJS.ProcessEnv): Obstacle[] {
  return channels.flatMap((channel) => {
    const [program] = runnerOf(channel).needs?.(channel, env).command ?? [];
    if (program === undefined || findProgram(program, env.PATH)) return [];
    const because = `The channel "${channel.name}" runs ${program}, which is not installed.`;
    return {
      because,
      next: 'Tasks wait until it is. To learn how to get it, use "Run Doctor" in the editor, or "millwright doctor".',
    };
  });
}

/** Detects a configuration, without writing in the repository. Throws a refusal. */
export async function proposeSetup(context: HomeContext, folder: string): Promise<SetupProposal> {
  const project = await projectAt(context, folder);
  const repository = await findRepository(project.root, context.env);
  const file = configFile(project.root);
  const isSetUp = existsSync(file);
  const envFiles = [".env", ".env.local", ".env.test"].filter((name) =>
    existsSync(join(project.root, name)),
  );

  const settings = readSettings(context.home.settingsFile);
  const host = { ...context, project, settings };
  const isConfined = settings.sandbox.mode !== "off";
  const found = detectProject(
    project.root,
    context.env,
    isConfined && process.platform === "linux",
  );
  const hosts = isConfined && !(grantsKey(host) in settings.sandbox.grants) ? found.hosts : [];
  const secrets = secretsNamedByProject(host)
    .filter((name) => !grantsOf(host).setupSecrets.includes(name))
    .map((name) => ({ name, hasValue: secretValue(host, name) !== undefined }));

  const mcpServers = [...new Set(settings.channels.map(runnerOf))].flatMap((runner) => [
    ...(runner.ownMcpServers?.(context.env, project.root).keys() ?? []),
  ]);

  const noChecks = {
    because: "No checks were found, so no task can be added yet.",
    next: 'Name one in the config, or write "checks: none" there to land untested changes.',
  };
  const noTests = {
    because: "None of these checks looks like a run of the tests, so untested changes could land.",
    next: 'If the project has tests, add their command under "checks" in the config.',
  };
  const isUntested = !isSetUp && !found.checks.some(isTest);
  const lacksChecks = !isSetUp && found.checks.length === 0;
  const warnings = [
    isUntested ? (lacksChecks ? noChecks : noTests) : undefined,
    await identityObstacle(repository),
  ];
  return {
    project,
    configFile: file,
    isSetUp,
    trunk: await guessedTrunk(repository),
    found,
    canRehearse: !lacksChecks,
    isConfined,
    copyable: isSetUp ? [] : await ignoredAmong(repository, envFiles),
    hosts,
    secrets,
    mcpServers: mcpServers.filter((name) => !grantsOf(host).mcpServers.includes(name)),
    missingAgents: settings.executor ? [] : missingAgents(settings, context.env),
    warnings: warnings.filter((warning) => warning !== undefined),
  };
}

export type Permissions = {
  copy: string[];
  hosts: string[];
  setupSecrets: string[];
  mcpServers?: string[];
};

export function applySetup(
  context: Pick<HomeContext, "env" | "home">,
  proposal: SetupProposal,
  permissions: Permissions,
): void {
  const { project, trunk, found, isSetUp } = proposal;
  const { copy, ...grants } = permissions;
  if (!isSetUp) writeFirstConfig(project.root, firstConfigText(trunk, found, copy));
  if (Object.values(grants).flat().length > 0) grantTo(context, project, grants);
}
