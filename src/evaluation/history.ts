// Reads trunk's history for commits that could be cases, without running anything.
import { addedLines, type FileDiff, lineCounts } from "../core/changes/diff";
import { spread, taskFrom } from "../core/evaluation/commits";
import { folderOf } from "../core/paths";
import type { Change } from "../core/tasks/task";
import { literalPattern } from "../core/text";
import type { ProjectContext } from "../engine/state/project-context";
import { inspected } from "../gates/inspector/inspector";
import { sortFiles } from "../gates/proof/files";
import { changedFiles, fileDiffs } from "../git/diffs";
import { type Repository, tipsOf } from "../git/repository";
import { filesWith, treeAt } from "../git/trees";

export const MAX_COMMITS = 1000;
/** The latest so many are all tried before any older one. */
const COMMITS_AT_ONCE = 100;
const MAX_FILES = 40;
const MAX_CODE_LINES = 500;
const MAX_MERGED_COMMITS = 10;
const MAX_NAMES = 30;
const IS_A_REVERT = /^(revert|reapply)\b|\nThis reverts commit /i;

export type Candidate = { change: Change; diff: FileDiff[]; lines: number; folder: string };
export type LeftOut = { commit: string; because: string };

export async function changeOf({ git }: Repository, commit: string): Promise<Change> {
  const [tip, base] = await tipsOf(git, [commit, `${commit}^`]);
  return { ...tip, base };
}

async function candidateAt(
  { repository, config }: ProjectContext,
  commit: string,
  parent: string,
): Promise<Candidate | string> {
  if (!parent) return "No commit comes before it.";
  const files = await changedFiles(repository.git, { commit, base: { commit: parent } });
  const sorted = sortFiles(
    files.map((file) => ({ ...file, patch: "" })),
    config,
  );
  if (sorted.code.length === 0) return "It changes no code.";
  if (sorted.tests.every(({ status }) => status === "deleted"))
    return "It adds or edits no test file.";
  const tooLarge = `It changes over ${MAX_FILES} files, or over ${MAX_CODE_LINES} lines of code.`;
  if (files.length > MAX_FILES) return tooLarge;
  const change = await changeOf(repository, commit);
  const diff = await fileDiffs(repository, change);
  const sizes = sortFiles(diff, config)
    .code.map((file) => {
      const { added, removed } = lineCounts(file);
      return { path: file.path, lines: added + removed };
    })
    .toSorted((a, b) => b.lines - a.lines);
  const lines = sizes.reduce((sum, one) => sum + one.lines, 0);
  return lines > MAX_CODE_LINES
    ? tooLarge
    : { change, diff, lines, folder: folderOf(sizes[0]?.path ?? "") };
}

/** In the order in which to try them, which does not depend on how many are wanted. */
export async function* candidatesIn(
  operator: ProjectContext,
  tip: string,
): AsyncGenerator<Candidate | LeftOut> {
  const format = ["--no-show-signature", "--format=%H%x09%P"];
  const log = ["log", "-z", "--first-parent", ...format, `--max-count=${MAX_COMMITS}`, tip, "--"];
  const rows = await operator.repository.git.list(log);
  while (rows.length > 0) {
    const candidates: Candidate[] = [];
    for (const row of rows.splice(0, COMMITS_AT_ONCE)) {
      const [commit = "", parents = ""] = row.split("\t");
      const found = await candidateAt(operator, commit, parents.split(" ")[0] ?? "");
      if (typeof found === "string") yield { commit, because: found };
      else candidates.push(found);
    }
    yield* spread(candidates);
  }
}

const newLines = (files: FileDiff[]): string[] => files.flatMap(addedLines).map(({ text }) => text);

async function namesFor(
  { repository: { git }, config, installation }: ProjectContext,
  { change, diff }: Candidate,
): Promise<string[]> {
  const { code, tests } = sortFiles(diff, config);
  const found = await inspected("names", {
    before: treeAt(git, change.base),
    after: treeAt(git, change),
    dist: installation.dist,
    code: code.map(({ path }) => path),
    tests: newLines(tests).join("\n"),
  });
  const names: string[] = [];
  for (const { name, text, isDeclared } of found.slice(0, MAX_NAMES)) {
    const asWord = `(^|[^[:alnum:]_])${literalPattern(name)}($|[^[:alnum:]_])`;
    if (isDeclared || (await filesWith(git, change.base.tree, asWord)).length === 0)
      names.push(text);
  }
  return names;
}

/** Or why the commit makes none. */
export async function taskOf(
  operator: ProjectContext,
  candidate: Candidate,
): Promise<{ title: string; body: string } | string> {
  const { commit, base } = candidate.change;
  const log = [
    "log",
    "-z",
    "--no-show-signature",
    "--format=%B",
    "--topo-order",
    `${base.commit}..${commit}`,
    "--",
  ];
  const [own = "", ...merged] = await operator.repository.git.list(log);
  if (merged.length > MAX_MERGED_COMMITS) return `It merges over ${MAX_MERGED_COMMITS} commits.`;
  if ([own, ...merged].some((message) => IS_A_REVERT.test(message)))
    return "It is a revert, so its answer is in the history.";
  const solution = newLines(sortFiles(candidate.diff, operator.config).code);
  const task = taskFrom(
    [own, ...merged.toReversed()],
    solution,
    await namesFor(operator, candidate),
  );
  return task ?? "Its message does not say what to do.";
}
