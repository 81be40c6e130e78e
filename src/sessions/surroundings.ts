// What a session is given of the machine: its environment and its sandbox.
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join, resolve, sep } from "node:path";
import { needsStandInKey } from "../core/capacity/channel";
import type { Access } from "../core/workflows/workflow";
import type { Home } from "../system/home";
import { allowedEnvironment } from "./environment";
import type { KeyedChannel } from "./keys";
import type { Confinement } from "./spec";

type Grants = { write: string[]; hosts: string[]; ports: number[]; sockets: string[] };

type Channel = KeyedChannel & { env: Record<string, string> } & (
    | { runner: "command"; write: string[]; hosts: string[] }
    | { runner: "claude" | "api"; baseUrl?: string }
  );

/** One project on the machine that runs the session: the engine's, or a worker. */
export type Host = {
  home: Home;
  env: NodeJS.ProcessEnv;
  settings: {
    sandbox: { mode: "required" | "off"; grants: Record<string, Grants> };
    executor?: { tls: { key?: string } | null };
  };
  project: { root: string; gitDir: string; path: string };
  config: { env: Record<string, string> };
};

/** No build needs these, and a check's output could carry them to a model. */
const CREDENTIALS = [
  "~/.ssh",
  "~/.gnupg",
  "~/.aws",
  "~/.kube",
  "~/.netrc",
  "~/.git-credentials",
  "~/.docker/config.json",
  "~/.config/gh",
  "~/.config/gcloud",
  "~/.pypirc",
  "~/.cargo/credentials.toml",
];

/** The sign-in, and the transcripts of the operator's own sessions. */
const CLAUDE_PRIVATE = [".credentials.json", "projects"];

function expand(host: Host, path: string): string {
  const home = host.env.HOME ?? homedir();
  return /^~($|[/\\])/.test(path) ? join(home, path.slice(1)) : resolve(host.project.root, path);
}

export function grantsOf(host: Host): Grants {
  const isThisProject = ([folder]: [string, Grants]): boolean => {
    const path = expand(host, folder);
    return existsSync(path) && realpathSync(path) === host.project.root;
  };
  const [, grants] = Object.entries(host.settings.sandbox.grants).find(isThisProject) ?? [];
  return grants ?? { write: [], hosts: [], ports: [], sockets: [] };
}

export function confinement(
  host: Host,
  place: { path: string },
  access: Access,
  channel?: Channel,
): Confinement | null {
  if (host.settings.sandbox.mode === "off") return null;
  const grants = grantsOf(host);
  const own = channel?.runner === "command" ? channel : { write: [], hosts: [] };
  const expanded = (paths: string[]): string[] => paths.map((path) => expand(host, path));
  const claudes = CLAUDE_PRIVATE.map((name) =>
    join(host.env.CLAUDE_CONFIG_DIR ?? "~/.claude", name),
  );
  const temporalKey = host.settings.executor?.tls?.key ?? [];
  const hidden = expanded(CREDENTIALS.concat(claudes, temporalKey)).filter(existsSync);
  const { state, sessions, settingsFile, signals, runtimes } = host.home;
  return {
    writable: expanded(access === "edit" ? [place.path, ...grants.write, ...own.write] : own.write),
    // Listed so that no grant, however wide, opens them.
    readOnly: [
      host.project.gitDir,
      join(place.path, ".git"),
      settingsFile,
      signals,
      runtimes,
    ].filter(existsSync),
    unreadable: [state, sessions, ...hidden],
    hosts: [...grants.hosts, ...own.hosts],
    ports: grants.ports,
    sockets: expanded(grants.sockets),
  };
}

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
function sessionPath({ project: { path, root } }: Host): string {
  const isOutside = (entry: string): boolean =>
    isAbsolute(entry) && !`${entry}${sep}`.startsWith(root + sep);
  return path.split(delimiter).filter(isOutside).join(delimiter);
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

/** Through a hard link, an edit to an installed file would reach the cache and the operator's copy. */
const INSTALL_BY_COPYING = {
  npm_config_package_import_method: "clone-or-copy",
  pnpm_config_package_import_method: "clone-or-copy",
  UV_LINK_MODE: "copy",
  YARN_NM_MODE: "classic",
};

/** For a check or the set-up command. `base` is the trunk commit under the change. */
export function commandEnvironment(
  host: Host,
  { installs, base }: { installs: boolean; base: string },
): Record<string, string> {
  return {
    // It keeps test runners out of watch mode.
    CI: "true",
    ...(installs && INSTALL_BY_COPYING),
    ...environment(host),
    MILLWRIGHT_BASE: base,
  };
}
