// Finds source among the files that git leaves out of a snapshot.
import { nameOf } from "../core/changes/dependency-files";
import {
  BUILD_SETTINGS,
  type HiddenFile,
  parentOf,
  writtenAmong,
} from "../core/changes/written-files";
import { grouped } from "../core/grouping";
import { possibleSource, textAt } from "./baseline";
import type { Git } from "./git";
import { type IgnoreRule, ignoreRules } from "./ignore-rules";
import { treeAt } from "./trees";

/** Nobody writes more than this in one round, in one place or under one rule. */
const MAX_WRITTEN_FILES = 200;

/** These name build output as freely as they name source. */
const NOT_CODE = [":(exclude)*ignore", ":(exclude)*.md"];

type Search = {
  base: string;
  /** The snapshot so far, which the index holds. */
  tree: string;
  /** Options for git that leave more out than its ignore rules do. */
  excludes: string[];
  isNew: (path: string) => boolean;
};

/** The new files in each place that is left out. Git names a folder without reading it. */
async function placesLeftOut(git: Git, { excludes, isNew }: Search): Promise<[string, string[]][]> {
  const args = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  const listed = await git.list([...args, ...excludes]);
  // It also names a folder that no rule hides, just before all the hidden things that it holds.
  return listed
    .filter((path, at) => !(path.endsWith("/") && listed[at + 1]?.startsWith(path)))
    .map((path) => path.replace(/\/$/, ""))
    .map((place): [string, string[]] => [place, possibleSource(git.cwd, place).filter(isNew)])
    .filter(([, files]) => files.length > 0 && files.length <= MAX_WRITTEN_FILES);
}

/** The rule is one of trunk's, and names one place or this very file. */
function isOnPurpose(path: string, rule: IgnoreRule, trunksRules: Map<string, string>): boolean {
  const lines = trunksRules.get(rule.file ?? "")?.split("\n") ?? [];
  if (!lines.some((line) => line.trim() === rule.pattern)) return false;
  const name = rule.pattern.replace(/^\*\*\//, "").replace(/\/\**$/, "");
  return name.includes("/") || name === nameOf(path);
}

async function addedCode(git: Git, { base, tree }: Search): Promise<string> {
  const diff = ["diff-tree", "-p", "-U0", "--no-ext-diff", "--no-textconv", base, tree];
  const lines = await git.lines([...diff, "--", ...NOT_CODE]);
  return lines.filter((line) => /^\+(?!\+\+ )/.test(line)).join("\n");
}

export async function hiddenSource(git: Git, search: Search): Promise<string[]> {
  const places = await placesLeftOut(git, search);
  if (places.length === 0) return [];

  const files = places.flatMap(([, inIt]) => inIt);
  const [paths, addedText, rules] = await Promise.all([
    treeAt(git, search).paths(),
    addedCode(git, search),
    ignoreRules(git, files),
  ]);
  const isSettings = (path: string): boolean =>
    BUILD_SETTINGS.test(nameOf(path)) && places.some(([place]) => place.startsWith(parentOf(path)));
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
  const described = (path: string): HiddenFile[] => {
    const rule = rules.get(path);
    if (rule && hidesOutput(rule)) return [];
    const isIgnoredOnPurpose = rule !== undefined && isOnPurpose(path, rule, trunksRules);
    return [{ path, text: textAt(git.cwd, path) ?? "", isIgnoredOnPurpose }];
  };
  const hidden = new Map(places.map(([place, inIt]) => [place, inIt.flatMap(described)]));
  return writtenAmong(hidden, { paths, addedText, settings });
}
