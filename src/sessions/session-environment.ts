import { delimiter, dirname, isAbsolute } from "node:path";
import { isWithin, real } from "../system/paths";
import type { Host } from "./access/host";
import { allowedEnvironment } from "./host-environment";
import { corepackShims, pinnedFolders, pinnedVersions } from "./pinned-versions";
import type { Location } from "./runners/runner";
import { type RunnerChannel, runnerOf } from "./runners/table";

export function baseEnvironment(
  host: Pick<Host, "env">,
  path: string,
  channel?: RunnerChannel,
): Record<string, string> {
  const runner = channel && runnerOf(channel);
  return {
    ...allowedEnvironment(host.env, runner?.hostVariables),
    PATH: path,
    ...(channel && { ...channel.env, ...runner?.variables?.(channel) }),
  };
}

/** A repository's `env` must not choose where a channel's key goes, or how its agent is confined. */
const STEERS_AN_AGENT =
  /^(ANTHROPIC_|CLAUDE|AWS_|OPENAI_|LD_|DYLD_|SSL_|BUN_|XDG_)|_PROXY$|^(PATH|HOME|SHELL|BASH_ENV|ENV|NODE_(EXTRA_CA_CERTS|TLS_REJECT_UNAUTHORIZED))$/i;

/**
 * An entry inside the operator's checkout, such as an active venv, would test their code and not
 * the change. A relative one would let a change supply the sandbox's own programs.
 */
export function sessionPath(host: Host): string {
  const { path, root } = host.project;
  const outside = [
    ...pinnedFolders(host),
    ...path.split(delimiter),
    ...corepackShims(host, path),
  ].filter(
    (entry) => isAbsolute(entry) && ![entry, real(entry)].some((one) => isWithin(one, [root])),
  );
  // A link on the way to an entry, as fnm and SDKMAN make, may lie in a closed folder.
  return (host.settings.sandbox.mode === "off" ? outside : outside.map(real)).join(delimiter);
}

/** Those of a repository's variables that this channel's agent may get. */
export function variablesForAgent(
  variables: Record<string, string>,
  channel: RunnerChannel,
): Record<string, string> {
  const runner = runnerOf(channel);
  const harmless = Object.entries(variables).filter(
    ([name]) => !STEERS_AN_AGENT.test(name) && runner.takesVariable?.(name),
  );
  return Object.fromEntries(harmless);
}

export function environment(host: Host, channel?: RunnerChannel): Record<string, string> {
  const java = pinnedVersions(host).find(({ tool }) => tool === "java")?.folder;
  const base = {
    ...baseEnvironment(host, sessionPath(host), channel),
    // Maven and Gradle prefer it to the PATH.
    ...(java && { JAVA_HOME: dirname(java) }),
  };
  if (!channel) return { ...base, ...host.config.env };
  if (!runnerOf(channel).takesVariable) return base;
  return { ...base, ...variablesForAgent(host.config.env, channel), ...channel.env };
}

export function locationOf(host: Host, channel: RunnerChannel): Location {
  const env = environment(host, channel);
  return { env, checkout: host.project.root, worktrees: host.home.worktrees };
}
