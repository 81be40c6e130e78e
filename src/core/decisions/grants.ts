import { allOf } from "../toolchains/table";

/** What the machine's settings let one project's sandbox do. */
export type Grants = {
  read: string[];
  write: string[];
  hosts: string[];
  ports: number[];
  sockets: string[];
  /** Names of variables, for set-up alone. */
  setupSecrets: string[];
  /** Names of the operator's own, for builders alone. */
  mcpServers: string[];
};

/** "map" is the code map's. */
export const MCP_SERVER_NAME = /^(?!map$)[\w-]{1,64}$/;

export const VARIABLE_NAME = /^[A-Za-z_]\w*$/;

export const NO_GRANTS: Grants = {
  read: [],
  write: [],
  hosts: [],
  ports: [],
  sockets: [],
  setupSecrets: [],
  mcpServers: [],
};

export function isPackageCache(path: unknown): boolean {
  return allOf("operatorCaches").some((cache) => cache === path);
}

/** What a secret for set-up is called in the editor's secret storage. */
export function storedSecretName(projectRoot: string, name: string): string {
  return `set-up ${name} ${projectRoot}`;
}

/** A user name is passed to set-up like a secret, but may be any word, such as `__token__`. */
export function isUserName(variable: string): boolean {
  return /(^|_)USER(NAME)?$/i.test(variable);
}

export function coversHost(hosts: readonly string[], host: string): boolean {
  return hosts.some((one) => one === host || (one.startsWith("*.") && host.endsWith(one.slice(1))));
}
