// The environment that a session is given.
import { delimiter, isAbsolute, join } from "node:path";
import { needsStandInKey } from "../core/capacity/channel";
import { isWithin, real } from "../system/paths";
import type { Host } from "./access/host";
import { allowedEnvironment } from "./environment";
import type { KeyedChannel } from "./keys";

export type Channel = KeyedChannel & { env: Record<string, string> } & (
    | { runner: "command"; command: string[]; write: string[]; hosts: string[] }
    | { runner: "claude"; path: string; baseUrl?: string }
    | { runner: "api"; command?: undefined; baseUrl?: string }
  );

export function baseEnvironment(
  host: Pick<Host, "env">,
  path: string,
  channel?: Channel,
): Record<string, string> {
  const endpoint = channel?.runner !== "command" && channel?.baseUrl;
  return {
    ...allowedEnvironment(host.env, channel?.runner ?? "shell"),
    PATH: path,
    ...(channel && needsStandInKey(channel) && { ANTHROPIC_AUTH_TOKEN: "none" }),
    ...channel?.env,
    ...(endpoint ? { ANTHROPIC_BASE_URL: endpoint } : {}),
  };
}

/** A repository's `env` must not choose where a channel's key goes, or how its agent is confined. */
const STEERS_AN_AGENT =
  /^(ANTHROPIC_|CLAUDE|AWS_|OPENAI_|LD_|DYLD_|SSL_|BUN_|XDG_)|_PROXY$|^(PATH|HOME|SHELL|BASH_ENV|ENV|NODE_(EXTRA_CA_CERTS|TLS_REJECT_UNAUTHORIZED))$/i;

/** These would run the repository's code inside a `command` program, which holds the key. */
const LOADS_CODE = /^(NODE_(OPTIONS|PATH)$|PYTHON|PERL5|RUBY(OPT|LIB)$|_?JAVA_|DENO_)/i;

/**
 * An entry inside the operator's checkout, such as an active venv, would test their code and not
 * the change. A relative one would let a change supply the sandbox's own programs.
 */
export function sessionPath({ project: { path, root }, settings }: Host): string {
  const outside = path
    .split(delimiter)
    .filter(
      (entry) => isAbsolute(entry) && ![entry, real(entry)].some((one) => isWithin(one, [root])),
    );
  // A link on the way to an entry, as fnm and SDKMAN make, may lie in a closed folder.
  return (settings.sandbox.mode === "off" ? outside : outside.map(real)).join(delimiter);
}

/** The stand-in for the user's global config, where the worktree has a private git folder. */
export function privateGitConfig(worktree: string): Record<string, string> {
  return { GIT_CONFIG_GLOBAL: join(worktree, ".git", "global-config") };
}

export function environment(host: Host, channel?: Channel): Record<string, string> {
  const base = baseEnvironment(host, sessionPath(host), channel);
  if (!channel) return { ...base, ...host.config.env };
  if (channel.runner === "api") return base;
  const isRisky = (name: string): boolean =>
    STEERS_AN_AGENT.test(name) || (channel.runner === "command" && LOADS_CODE.test(name));
  const harmless = Object.entries(host.config.env).filter(([name]) => !isRisky(name));
  return { ...base, ...Object.fromEntries(harmless), ...channel.env };
}
