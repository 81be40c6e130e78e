import { nameOf } from "../paths";
import { allOf } from "../toolchains/table";

const LOCK_FILES = new Set([...allOf("lockFiles"), "Gemfile.lock", "composer.lock"]);
const MANIFESTS = new Set([
  ...allOf("manifests"),
  ...allOf("plainManifests"),
  "Gemfile",
  "composer.json",
]);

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

/** Several tools have these flags. They go last, since a toolchain's own rule may look for one. */
const UNLOCKINGS = [...allOf("unlock"), [/ --(frozen-lockfile|frozen|locked)(?!\S)/g, ""] as const];

export function installCommand(config: { install?: string; setup?: string }): string | undefined {
  if (config.install !== undefined || config.setup === undefined) return config.install;
  return UNLOCKINGS.reduce((text, [locked, open]) => text.replaceAll(locked, open), config.setup);
}
