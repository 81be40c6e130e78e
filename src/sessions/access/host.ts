// The machine that runs a project's sessions, and what its settings grant the project.
import { homedir, userInfo } from "node:os";
import { join, resolve } from "node:path";
import { type Grants, isPackageCache, NO_GRANTS } from "../../core/decisions/grants";
import type { Service } from "../../core/services/service";
import type { Home } from "../../system/home";
import { isWithin, real } from "../../system/paths";

/** The engine's machine, or a worker. */
export type Host = {
  home: Home;
  env: NodeJS.ProcessEnv;
  storedKeys?: ReadonlyMap<string, string>;
  settings: {
    sandbox: { mode: "required" | "off"; grants: Record<string, Grants> };
    executor?: { tls: { key?: string } | null };
  };
  project: { root: string; gitDir: string; path: string };
  config: { env: Record<string, string>; services?: Service[] };
  /** The checkouts and git folders of every project that Millwright knows. */
  projectFolders?: () => string[];
};

export type HostPaths = Pick<Host, "env"> & { project: { root: string } };

export function userHome(env: NodeJS.ProcessEnv): string {
  return env.HOME || homedir();
}

export function expand(host: HostPaths, path: string): string {
  const isInHome = /^~($|[/\\])/.test(path);
  return isInHome ? join(userHome(host.env), path.slice(1)) : resolve(host.project.root, path);
}

/** It differs from `HOME` under sudo, for one. A container's user may have no account. */
export function accountHome(): string[] {
  try {
    return [userInfo().homedir];
  } catch {
    return [];
  }
}

/** How the settings spell this project's folder. */
export function grantsKey(host: HostPaths & Pick<Host, "settings">): string {
  const { root } = host.project;
  const keys = Object.keys(host.settings.sandbox.grants);
  return keys.find((folder) => real(expand(host, folder)) === root) ?? root;
}

/** The project's grants, for an isolated copy of it: nothing in or around its checkout, and no server that may know its future. */
export function isolatedGrants(host: HostPaths & Pick<Host, "settings">): Grants {
  const [grants, { root }] = [grantsOf(host), host.project];
  const outside = (paths: string[]): string[] =>
    paths
      .map((path) => expand(host, path))
      .filter((path) => !isWithin(real(path), [root]) && !isWithin(root, [real(path)]));
  return { ...grants, read: outside(grants.read), write: outside(grants.write), mcpServers: [] };
}

export function grantsOf(host: HostPaths & Pick<Host, "settings">): Grants {
  const grants = host.settings.sandbox.grants[grantsKey(host)] ?? NO_GRANTS;
  return { ...grants, write: grants.write.filter((path) => !isPackageCache(path)) };
}
