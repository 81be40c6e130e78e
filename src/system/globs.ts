// Finds what the paths and globs of the config's `copy` name in a checkout.
import { type Dirent, existsSync, lstatSync, readdirSync } from "node:fs";
import { join, posix } from "node:path";
import picomatch from "picomatch/posix";

/** Packages have files named like the project's own, so `**` enters these only if the pattern names them. */
const INSTALLED = ["node_modules", ".venv", "venv", "__pycache__", ".tox", "target", "vendor"];

const isExclusion = (entry: string): boolean => /^!(?!\()/.test(entry);

/** The entries that add something, and the patterns of those that begin with "!". */
export function splitEntries(entries: readonly string[]): { wanted: string[]; excluded: string[] } {
  return {
    wanted: entries.filter((entry) => !isExclusion(entry)),
    excluded: entries.filter(isExclusion).map((entry) => entry.slice(1)),
  };
}

function entriesIn(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** It follows no link, and enters no other repository or worktree. */
function search(root: string, pattern: string): string[] {
  const options = { dot: true, nocase: true };
  const isMatch = picomatch(pattern, options);
  const parts = pattern.split("/");
  // Braces may hold a slash, and then the parts say nothing of where to look.
  const deepFrom = /\{[^}]*\//.test(pattern) ? 0 : parts.findIndex((part) => part.includes("**"));
  const steps = parts
    .slice(0, deepFrom === -1 ? -1 : deepFrom)
    .map((part) => picomatch(part, options));
  const mayHold = (name: string, depth: number): boolean =>
    steps[depth]?.(name) ??
    (deepFrom !== -1 && (!INSTALLED.includes(name) || pattern.includes(name)));

  const within = (folder: string, depth: number): string[] =>
    entriesIn(join(root, folder)).flatMap((entry) => {
      const path = posix.join(folder, entry.name);
      if (entry.name.toLowerCase() === ".git") return [];
      if (isMatch(path)) return path;
      const isEntered = entry.isDirectory() && mayHold(entry.name, depth);
      return isEntered && !existsSync(join(root, path, ".git")) ? within(path, depth + 1) : [];
    });
  return within("", 0);
}

function isThere(path: string): boolean {
  try {
    return Boolean(lstatSync(path));
  } catch {
    return false;
  }
}

const searches = new Map<string, { atMs: number; paths: string[] }>();

/** Files and folders, relative to `root`. A search that is at most `maxAgeMs` old is not made again. */
export function pathsMatching(root: string, entry: string, maxAgeMs = 0): string[] {
  // A real name may hold a pattern's special characters, as in app/[id]/.env.
  if (!picomatch.scan(entry).isGlob || isThere(join(root, entry))) return [entry];
  const key = join(root, entry);
  const last = searches.get(key);
  if (last && performance.now() - last.atMs < maxAgeMs) return last.paths;
  const paths = search(root, entry);
  searches.set(key, { atMs: performance.now(), paths });
  return paths;
}
