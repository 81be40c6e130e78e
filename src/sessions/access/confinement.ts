// Which paths a session's sandbox hides, and which it makes readable or writable.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Denial, OWN_SOCKETS, TRUSTD } from "../../core/decisions/access";
import { serverIn } from "../../core/services/wanted";
import { allOf } from "../../core/toolchains/table";
import type { Access } from "../../core/workflows/workflow";
import { CERTIFICATE_VARIABLES } from "../host-environment";
import { type RunnerChannel, runnerOf, runners } from "../runners/table";
import { socketFolders } from "../sandbox/sockets";
import type { Confinement } from "../spec";
import { sessionPath } from "../session-environment";
import { browsersOf, cacheOf } from "./caches";
import { isWithin, real } from "../../system/paths";
import { gitFolders } from "./git-folders";
import { accountHome, expand, grantsOf, type Host, userHome } from "./host";
import { linking, preludeOf, writeCopies } from "./prelude";
import { siblingLinks } from "./sibling-links";
import { certificatesIn } from "./tool-settings";
import { channelProgram, toolchains } from "./toolchains";
import { proxyWithoutLogins } from "./upstream-proxy";

/** No build needs these, so no grant opens them. */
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
  ...allOf("credentials"),
];

/** Each of these moves a part of the home folder elsewhere. */
const HOME_VARIABLES = `XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_CACHE_HOME XDG_RUNTIME_DIR
  CLAUDE_CONFIG_DIR ${allOf("homeVariables").join(" ")}`.split(/\s+/);

function closedFolders(host: Host): string[] {
  const { root, gitDir } = host.project;
  const homes = [userHome(host.env), ...HOME_VARIABLES.flatMap((name) => host.env[name] || [])];
  const folders = [...homes, ...accountHome(), root, gitDir, ...(host.projectFolders?.() ?? [])];
  const present = [...folders, host.home.root].filter(existsSync).map(real);
  return [...new Set(present)].filter((folder) => folder !== dirname(folder));
}

/** Claude Code tells its model every path, so those that another one covers are left out. */
function outermost(paths: string[], closed: string[]): string[] {
  const covers = (above: string, path: string): boolean =>
    above !== path &&
    isWithin(path, [above]) &&
    !closed.some((folder) => isWithin(folder, [above]) && isWithin(path, [folder]));
  const distinct = [...new Set(paths)];
  return distinct.filter((path) => !distinct.some((above) => covers(above, path)));
}

export function confinement(
  host: Host,
  { path: worktree }: { path: string },
  access: Access,
  channel?: RunnerChannel,
  alsoReadable: string[] = [],
): Confinement | null {
  if (host.settings.sandbox.mode === "off") return null;
  const grants = grantsOf(host);
  const needs =
    channel && runnerOf(channel).needs?.(channel, { ...host.env, PATH: sessionPath(host) });
  const { command = [], write = [], hosts = [] } = needs ?? {};
  const expanded = (paths: string[]): string[] => paths.map((path) => expand(host, path));
  const signIns = runners.flatMap((runner) => runner.privateFiles?.(host.env) ?? []);
  const temporalKey = host.settings.executor?.tls?.key ?? [];
  const gitCryptKeys = join(host.project.gitDir, "git-crypt");
  const { state, sessions, settingsFile, signals, runtimes } = host.home;

  // A service takes the place of the operator's own server, even one that was granted.
  const { services = [] } = host.config;
  const isReplaced = (socket: string): boolean =>
    services.some(({ use }) => use !== undefined && use === serverIn(socket)?.use);
  const sockets = grants.sockets.filter((socket) => !isReplaced(socket));

  const closed = [...closedFolders(host), ...(sockets.length > 0 ? socketFolders() : [])];
  const path = sessionPath(host);
  const copies = writeCopies(host, worktree);
  const cache = access === "edit" ? cacheOf(host, worktree) : undefined;
  const programs = [...toolchains(host, path, closed), ...channelProgram(command, path)];
  const found = [
    ...programs,
    ...browsersOf(host),
    ...CERTIFICATE_VARIABLES.flatMap((name) => host.env[name] || []),
    ...copies.flatMap((copy) => [copy.copy, ...certificatesIn(host, copy)]),
  ].filter((place) => !closed.includes(real(place)));
  const wanted = [worktree, ...gitFolders(host, worktree), ...found, ...expanded(grants.read)];
  const opened = wanted.filter(existsSync).flatMap((place) => [place, real(place)]);
  const readable = outermost(
    opened.filter((place) => isWithin(place, closed)),
    closed,
  );
  // The sandbox drops a link that leads out of its closed folder, as to a toolchain on another disk.
  const links = readable.flatMap((place) =>
    real(place) === place ? [] : linking(place, real(place)),
  );
  return {
    closed,
    readable: [...readable, ...alsoReadable],
    writable: expanded(cache ? [worktree, cache, ...grants.write, ...write] : write),
    // Listed so that no grant, however wide, opens them.
    readOnly: [
      host.project.gitDir,
      join(worktree, ".git"),
      settingsFile,
      signals,
      runtimes,
      ...expanded(allOf("operatorCaches")),
    ].filter(existsSync),
    unreadable: [
      state,
      sessions,
      ...expanded(CREDENTIALS.concat(signIns, temporalKey, gitCryptKeys)).filter(existsSync),
    ],
    neverAsked: [host.home.root, host.project.root, ...copies.map(({ file }) => file)],
    hosts: [...grants.hosts, ...hosts],
    proxy: proxyWithoutLogins(host.env),
    ports: grants.ports.filter((port) => !services.some((one) => one.port === port)),
    sockets: sockets.map((one) => ([OWN_SOCKETS, TRUSTD].includes(one) ? one : expand(host, one))),
    prelude: [
      ...links,
      ...siblingLinks(worktree).map(({ place, target }) => linking(place, target)),
      ...preludeOf(host, worktree, copies, cache),
    ],
  };
}

/** The siblings that the project depends on and the sandbox hides. A tool's error seldom names their path. */
export function hiddenSiblings(host: Host, worktree: string): Denial[] {
  const targets = siblingLinks(worktree).map(({ target }) => target);
  const sandbox = targets.length > 0 && confinement(host, { path: worktree }, "edit");
  if (!sandbox) return [];
  const { closed, readable, writable, unreadable, neverAsked } = sandbox;
  const settled = [readable, writable, unreadable, neverAsked].flat();
  return targets
    .filter((path) => isWithin(path, closed) && !isWithin(path, settled))
    .map((subject) => ({ grant: "read", subject }));
}
