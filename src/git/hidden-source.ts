// Finds source among the files that git leaves out of a snapshot.
import { join } from "node:path";
import { neededAmong } from "../core/changes/needed-files";
import { testFileMatcher } from "../core/changes/test-files";
import {
  BUILD_SETTINGS,
  type HiddenFile,
  MAX_WRITTEN_FILES,
  parentOf,
  type Project,
  writtenAmong,
} from "../core/changes/written-files";
import { grouped } from "../core/grouping";
import { foldersOf, nameOf } from "../core/paths";
import { ambiguousFiles, possibleSource, textAt } from "./baseline";
import { statsAt } from "./disk";
import type { Git } from "./git";
import { type IgnoreRule, ignoreRules } from "./ignore-rules";
import { treeAt } from "./trees";
import type { Place } from "./worktree";

/** These name build output as freely as they name source. */
const NOT_CODE = [":(exclude)*ignore", ":(exclude)*.md"];

type Search = {
  base: string;
  /** The snapshot so far, which the index holds. */
  tree: string;
  /** Options that make git exclude more than its ignore rules do. */
  excludes: string[];
  isNew: (path: string) => boolean;
};

/** Git names a folder without reading it. */
async function placesLeftOut(git: Git, { excludes }: Search): Promise<string[]> {
  const args = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  const listed = await git.list([...args, ...excludes]);
  // It also names a folder that no rule hides, just before all the hidden things that it holds.
  return listed
    .filter((path, at) => !(path.endsWith("/") && listed[at + 1]?.startsWith(path)))
    .map((path) => path.replace(/\/$/, ""));
}

/** Whether trunk ignores it deliberately, by a rule that names one folder or this very file. */
function isOnPurpose(path: string, rule: IgnoreRule, trunksRules: Map<string, string>): boolean {
  const lines = trunksRules.get(rule.file ?? "")?.split("\n") ?? [];
  if (!lines.some((line) => line.trim() === rule.pattern)) return false;
  const name = rule.pattern.replace(/^\*\*\//, "").replace(/\/\**$/, "");
  return name.includes("/") || name === nameOf(path);
}

const isTest = testFileMatcher([]);

async function addedCode(
  git: Git,
  { base, tree }: Search,
): Promise<Pick<Project, "addedText" | "addedTestText">> {
  const diff = ["diff-tree", "-p", "-U0", "--no-ext-diff", "--no-textconv", base, tree];
  const all: string[] = [];
  const inTests: string[] = [];
  let isInTest = false;
  for (const line of await git.lines([...diff, "--", ...NOT_CODE])) {
    if (line.startsWith("+++ ")) isInTest = isTest(line.replaceAll(/^\+{3} "?b\/|["\t]$/g, ""));
    if (!/^\+(?!\+\+ )/.test(line)) continue;
    all.push(line);
    if (isInTest) inTests.push(line);
  }
  return { addedText: all.join("\n"), addedTestText: inTests.join("\n") };
}

export async function hiddenSource(git: Git, search: Search): Promise<string[]> {
  const { isNew } = search;
  const leftOut = await placesLeftOut(git, search);
  const places = leftOut
    .map((place): [string, string[]] => [place, possibleSource(git.cwd, place).filter(isNew)])
    .filter(([, files]) => files.length > 0 && files.length <= MAX_WRITTEN_FILES);
  const ambiguous = leftOut.flatMap((place) => ambiguousFiles(git.cwd, place));
  if (places.length === 0 && !ambiguous.some(isNew)) return [];

  const files = places.flatMap(([, inIt]) => inIt);
  const [paths, added, rules] = await Promise.all([
    treeAt(git, search).paths(),
    addedCode(git, search),
    ignoreRules(git, files),
  ]);
  const isSettings = (path: string): boolean =>
    BUILD_SETTINGS.test(nameOf(path)) && leftOut.some((place) => place.startsWith(parentOf(path)));
  const trunk = treeAt(git, { tree: search.base });
  const [trunksRules, settings] = await Promise.all([
    trunk.read([...rules.values()].flatMap(({ file }) => file ?? [])),
    trunk.read(paths.filter(isSettings)),
  ]);

  const tracked = new Set(paths);
  const byPattern = grouped(rules.values(), ({ pattern }) => pattern);
  // A tool may put a .gitignore in its own folder, which ignores itself too.
  const hidesOutput = ({ file, pattern }: IgnoreRule): boolean =>
    (file !== null && !tracked.has(file)) ||
    (byPattern.get(pattern) ?? []).length > MAX_WRITTEN_FILES;
  const textOf = (path: string): string => textAt(git.cwd, path) ?? "";
  const described = (path: string): HiddenFile[] => {
    const rule = rules.get(path);
    if (rule && hidesOutput(rule)) return [];
    const isIgnoredOnPurpose = rule !== undefined && isOnPurpose(path, rule, trunksRules);
    return [{ path, text: textOf(path), isIgnoredOnPurpose }];
  };
  const hidden = new Map(places.map(([place, inIt]) => [place, inIt.flatMap(described)]));
  const project = { paths, settings, ...added };
  const written = writtenAmong(hidden, project);
  // Hidden source may be all that imports the rest.
  const addedText = [added.addedText, ...written.map(textOf)].join("\n");
  return [...written, ...neededAmong(ambiguous, { ...project, addedText }, { isNew, textOf })];
}

/** The builder can write to that index, so only names are taken from it, and none if git cannot read it. */
async function ignoredInIndex(git: Git, index: string, sinceMs: number): Promise<string[]> {
  const stats = statsAt(index);
  if (!stats?.isFile() || stats.mtimeMs < sinceMs) return [];
  const args = ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"];
  const { code, stdout } = await git.attempt(args, { env: { GIT_INDEX_FILE: index } });
  return code === 0 ? stdout.split("\0").filter(Boolean) : [];
}

/** Ignored files of the worktree that were added with `git add -f`, and that `git`'s own index lacks. */
export async function forcedFiles(git: Git, place: Place, sinceMs: number): Promise<string[]> {
  const isPrivate = statsAt(place.path, ".git")?.isDirectory();
  const index = isPrivate ? join(place.path, ".git", "index") : join(place.gitDir, "index");
  const staged = await ignoredInIndex(git, index, sinceMs);
  if (staged.length === 0) return [];
  const tracked = new Set(await git.list(["ls-files", "-z"]));
  const isPlainFolder = (folder: string): boolean =>
    !tracked.has(folder) && statsAt(place.path, folder)?.isDirectory() === true;
  return staged.filter((path) => {
    if (tracked.has(path) || path.split("/").includes("..")) return false;
    const stats = foldersOf(path).every(isPlainFolder) ? statsAt(place.path, path) : undefined;
    return stats?.isFile() || stats?.isSymbolicLink();
  });
}
