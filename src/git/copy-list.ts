// Which of the operator's untracked files the config's `copy` names.
import { posix } from "node:path";
import { foldersOf, pathMatcher } from "../core/paths";
import { pathsMatching, splitEntries } from "../system/globs";
import { LITERAL_PATHS } from "./git";
import type { Repository } from "./repository";

/** A command line has a limited length, which is least on Windows. */
const PATHS_PER_CALL = 200;

export type CopyList = {
  /** The files and folders that the entries name, and the untracked files at or under those. */
  named: string[];
  files: string[];
  /** The entries that name no untracked file. */
  unmatched: string[];
};

const plain = (path: string): string => posix.normalize(path).replace(/\/$/, "");

export async function copyList({ git, root }: Repository, entries: string[]): Promise<CopyList> {
  const { wanted, excluded } = splitEntries(entries);
  const matches = wanted.map((entry) => pathsMatching(root, entry).map(plain));
  const named = [...new Set(matches.flat())];
  const found = new Set<string>();
  for (let at = 0; at < named.length; at += PATHS_PER_CALL) {
    const args = ["ls-files", "-z", "--others", "--", ...named.slice(at, at + PATHS_PER_CALL)];
    for (const path of await git.list(args, LITERAL_PATHS)) found.add(plain(path));
  }
  const filled = new Set([...found].flatMap((path) => [path, ...foldersOf(path)]));
  const isExcluded = pathMatcher(excluded);
  return {
    named,
    files: [...found].filter((path) => !isExcluded(path)),
    unmatched: wanted.filter((_, at) => !matches[at]?.some((path) => filled.has(path))),
  };
}
