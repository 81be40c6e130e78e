const LOCK_FILES = new Set([
  "package-lock.json",
  "npm-shrinkwrap.json",
  "pnpm-lock.yaml",
  "yarn.lock",
  "bun.lock",
  "uv.lock",
  "poetry.lock",
  "Pipfile.lock",
  "Cargo.lock",
  "go.sum",
  "Gemfile.lock",
  "composer.lock",
]);

const MANIFESTS = new Set([
  "package.json",
  "pnpm-workspace.yaml",
  ".npmrc",
  ".yarnrc.yml",
  "pyproject.toml",
  "setup.py",
  "Pipfile",
  "Cargo.toml",
  "go.mod",
  "Gemfile",
  "composer.json",
]);

export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

export function isLockFile(path: string): boolean {
  return LOCK_FILES.has(nameOf(path));
}

export function isDependencyFile(path: string): boolean {
  return isLockFile(path) || MANIFESTS.has(nameOf(path));
}

/** Tells which files decide what a set-up command installs: the usual ones, and any it names. */
export function usualSetupInputs(command: string): (path: string) => boolean {
  const named = new Set(command.split(/[\s"'=;&|]+/).map((word) => word.replace(/^\.\//, "")));
  if (named.has("make")) named.add("Makefile");
  return (path) => isDependencyFile(path) || named.has(path);
}

/** Each turns a command that installs what is locked into one that also updates the lock file. */
const UNLOCKINGS: [RegExp, string][] = [
  [/\bnpm (ci|clean-install)\b/g, "npm install"],
  [/\bpnpm (install|i)\b( --frozen-lockfile)?/g, "pnpm install --no-frozen-lockfile"],
  [/ --immutable(?!\S)/g, " --no-immutable"],
  [/ --(frozen-lockfile|frozen|locked)(?!\S)/g, ""],
  [/\bgo mod download\b/g, "go mod tidy"],
];

export function installCommand(config: { install?: string; setup?: string }): string | undefined {
  if (config.install !== undefined || config.setup === undefined) return config.install;
  return UNLOCKINGS.reduce((text, [locked, open]) => text.replaceAll(locked, open), config.setup);
}
