/** What the machine's settings let one project's sandbox do. */
export type Grants = {
  read: string[];
  write: string[];
  hosts: string[];
  ports: number[];
  sockets: string[];
  /** Names of variables, for set-up alone. */
  setupSecrets: string[];
};

export const VARIABLE_NAME = /^[A-Za-z_]\w*$/;

export const NO_GRANTS: Grants = {
  read: [],
  write: [],
  hosts: [],
  ports: [],
  sockets: [],
  setupSecrets: [],
};

/** The operator's own builds run what lies there, so no grant lets a session write to it. */
export const PACKAGE_CACHES = [
  "~/.npm/_cacache",
  "~/.local/share/pnpm/store",
  "~/Library/pnpm/store",
  "~/.cache/pnpm",
  "~/.cache/yarn",
  "~/Library/Caches/Yarn",
  "~/.yarn/berry/cache",
  "~/.cache/uv",
  "~/.cache/pip",
  "~/.cargo/registry",
  "~/go/pkg",
  "~/.cache/go-build",
  "~/Library/Caches/go-build",
];

export function isPackageCache(path: unknown): boolean {
  return PACKAGE_CACHES.some((cache) => cache === path);
}

/** What a secret for set-up is called in the editor's secret storage. */
export function storedSecretName(projectRoot: string, name: string): string {
  return `set-up ${name} ${projectRoot}`;
}

/** Set-up is given it as a secret is, but its value may be any word, such as `__token__`. */
export function isUserName(variable: string): boolean {
  return /(^|_)USER(NAME)?$/i.test(variable);
}

export function coversHost(hosts: readonly string[], host: string): boolean {
  return hosts.some((one) => one === host || (one.startsWith("*.") && host.endsWith(one.slice(1))));
}
