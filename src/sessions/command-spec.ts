// How a check or the set-up command is run, on the engine's machine or on a worker.
import { join } from "node:path";
import { merged } from "../core/toolchains/table";
import { ownCacheOf } from "../system/beside-worktree";
import { nodeCommand } from "../system/processes";
import { cacheOf } from "./access/caches";
import { confinement } from "./access/confinement";
import { grantsOf, type Host } from "./access/host";
import { keepingHome } from "./access/persistent-home";
import { scriptShellWithout } from "./access/script-shell";
import { setupSecretsOf } from "./access/setup-secrets";
import { privateGitConfig } from "./host-environment";
import { servicesForCheck, servicesForSetup } from "./services/plan";
import type { SessionSpec } from "./spec";
import { environment } from "./session-environment";

/**
 * Whose files set-up runs on. `trunk` holds no code of a change. `packages` is trunk with the
 * packages that a change wants, so their install scripts are off. Only those two get secrets.
 */
export type SetupKind = "trunk" | "packages" | "change";

export type CommandRun = {
  command: string;
  /** Absent for a check. */
  setup?: SetupKind;
  /** The trunk commit under the change. */
  base: string;
  timeMs: number;
};

/** A package from a git repository is built as it is fetched, whatever the other settings say. */
const NO_INSTALL_SCRIPTS = { ...merged("installWithoutScripts"), GIT_ALLOW_PROTOCOL: "none" };

const INSTALLING = { ...merged("installByCopying"), ...merged("installInWorktree") };

/** The registry would refuse a request with no token, even for what the cache already holds. */
const FROM_THE_CACHE = merged("installFromCache");

/** A command that starts with this runs on Millwright's own Node, wherever that is. */
export const OWN_NODE = "$MILLWRIGHT_NODE";

const withOwnNode = (command: string): string =>
  command.startsWith(OWN_NODE) ? nodeCommand() + command.slice(OWN_NODE.length) : command;

export function hasSetupSecrets(host: Host): boolean {
  return grantsOf(host).setupSecrets.length > 0;
}

export function commandSpec(
  host: Host,
  place: { path: string },
  { command, setup, base, timeMs }: CommandRun,
): { spec: Omit<SessionSpec, "token">; secrets: Record<string, string> } {
  const secrets = setup === "trunk" || setup === "packages" ? setupSecretsOf(host) : {};
  const sandbox = confinement(host, place, "edit");
  const holdsSecrets = sandbox !== null && Object.keys(secrets).length > 0;
  const shell = holdsSecrets && scriptShellWithout(Object.keys(secrets), host, place.path);
  // Hook installers write there.
  const isOpen = (path: string): boolean =>
    setup !== undefined && path === join(place.path, ".git");
  const env = {
    // It keeps test runners out of watch mode.
    CI: "true",
    ...(setup && { ...INSTALLING, ...privateGitConfig(place.path) }),
    ...(setup === "change" && hasSetupSecrets(host) && FROM_THE_CACHE),
    ...environment(host),
    ...(setup === "packages" && NO_INSTALL_SCRIPTS),
    ...(shell && { npm_config_script_shell: shell, pnpm_config_script_shell: shell }),
    MILLWRIGHT_BASE: base,
  };
  const scrubs = holdsSecrets ? [place.path, ownCacheOf(place.path)] : undefined;
  const services = setup ? servicesForSetup(host) : servicesForCheck(host, place.path);
  return {
    secrets,
    spec: {
      cwd: place.path,
      env,
      work: { runner: "shell", command: withOwnNode(command), scrubs },
      limits: { timeMs, silenceMs: null },
      services,
      sandbox: sandbox && {
        ...sandbox,
        writable: sandbox.writable.concat(services?.dataFolder ?? []),
        afterwards: setup ? keepingHome(cacheOf(host, place.path)) : [],
        readable: [...sandbox.readable, ...(shell ? [shell] : [])],
        readOnly: sandbox.readOnly.filter((path) => !isOpen(path)),
      },
    },
  };
}
