// What a session is given of the machine: its environment and its sandbox.
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join, resolve, sep } from "node:path";
import type { Channel } from "../../config/channels";
import type { Grants } from "../../config/settings";
import { needsStandInKey } from "../../core/channel";
import type { Access } from "../../core/workflow";
import type { Place } from "../../git/worktree";
import { allowedEnvironment } from "../../sessions/environment";
import type { Confinement } from "../../sessions/spec";
import type { Line } from "../line";
import type { Site } from "../site";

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

function expand(site: Site, path: string): string {
  const home = site.env.HOME ?? homedir();
  return /^~($|[/\\])/.test(path) ? join(home, path.slice(1)) : resolve(site.project.root, path);
}

export function grantsOf(site: Site): Grants {
  const isThisProject = ([folder]: [string, Grants]): boolean => {
    const path = expand(site, folder);
    return existsSync(path) && realpathSync(path) === site.project.root;
  };
  const [, grants] = Object.entries(site.settings.sandbox.grants).find(isThisProject) ?? [];
  return grants ?? { write: [], hosts: [], ports: [], sockets: [] };
}

export function confinement(
  site: Site,
  place: Place,
  access: Access,
  channel?: Channel,
): Confinement | null {
  if (site.settings.sandbox.mode === "off") return null;
  const grants = grantsOf(site);
  const own = channel?.runner === "command" ? channel : { write: [], hosts: [] };
  const expanded = (paths: string[]): string[] => paths.map((path) => expand(site, path));
  const claudes = CLAUDE_PRIVATE.map((name) =>
    join(site.env.CLAUDE_CONFIG_DIR ?? "~/.claude", name),
  );
  const { state, sessions, settingsFile, signals, runtimes } = site.home;
  return {
    writable: expanded(access === "edit" ? [place.path, ...grants.write, ...own.write] : own.write),
    // Listed so that no grant, however wide, opens them.
    readOnly: [
      site.project.gitDir,
      join(place.path, ".git"),
      settingsFile,
      signals,
      runtimes,
    ].filter(existsSync),
    unreadable: [state, sessions, ...expanded([...CREDENTIALS, ...claudes]).filter(existsSync)],
    hosts: [...grants.hosts, ...own.hosts],
    ports: grants.ports,
    sockets: expanded(grants.sockets),
  };
}

export function baseEnvironment(
  line: Line,
  path: string,
  channel?: Channel,
): Record<string, string> {
  const endpoint = channel?.runner !== "command" && channel?.baseUrl;
  return {
    ...allowedEnvironment(line.env, channel?.runner ?? "shell"),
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
function sessionPath({ project: { path, root } }: Site): string {
  const isOutside = (entry: string): boolean =>
    isAbsolute(entry) && !`${entry}${sep}`.startsWith(root + sep);
  return path.split(delimiter).filter(isOutside).join(delimiter);
}

export function environment(site: Site, channel?: Channel): Record<string, string> {
  const base = baseEnvironment(site, sessionPath(site), channel);
  if (!channel) return { ...base, ...site.config.env };
  if (channel.runner === "api") return base;
  const isRisky = (name: string): boolean =>
    STEERS_AN_AGENT.test(name) || (channel.runner === "command" && LOADS_CODE.test(name));
  const harmless = Object.entries(site.config.env).filter(([name]) => !isRisky(name));
  return { ...base, ...Object.fromEntries(harmless), ...channel.env };
}
