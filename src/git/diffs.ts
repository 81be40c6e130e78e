import { join } from "node:path";
import { type ChangedFile, type FileDiff, lineCounts } from "../core/changes/diff";
import { encodeNames, hasRawBytes } from "../core/changes/raw-names";
import type { Git } from "./git";
import type { Repository } from "./repository";
import { entriesAt } from "./tree-entries";

type Span = { base: { commit: string }; commit: string };

const DIFF = ["diff-tree", "-r", "--no-renames", "--no-ext-diff", "--no-textconv"];
const statuses: Record<string, ChangedFile["status"]> = { A: "added", D: "deleted" };

/** Pairs up the fields of `--name-status -z`. */
export function lettersAndPaths(fields: string[]): [letter: string, path: string][] {
  return fields.flatMap((letter, at) => (at % 2 === 0 ? [[letter, fields[at + 1] ?? ""]] : []));
}

async function namesChanged(git: Git, { base, commit }: Span): Promise<[string, string][]> {
  return lettersAndPaths(await git.list([...DIFF, "-z", "--name-status", base.commit, commit]));
}

function changedFile([letter, path]: [string, string]): ChangedFile {
  return { path, status: statuses[letter] ?? "modified" };
}

export async function changedFiles(git: Git, change: Span): Promise<ChangedFile[]> {
  return (await namesChanged(git, change)).map(changedFile);
}

/** Runs in the git folder, which has no .gitattributes whose "-diff" could hide a file. */
function withoutAttributes({ git, gitDir }: Repository): Git {
  const env = { GIT_DIR: gitDir, GIT_WORK_TREE: gitDir, GIT_INDEX_FILE: join(gitDir, "no-index") };
  return git.in(gitDir, { env });
}

export async function fileDiffs(repository: Repository, change: Span): Promise<FileDiff[]> {
  const git = withoutAttributes(repository);
  const [files, patch] = await Promise.all([
    namesChanged(git, change),
    git.run([...DIFF, "-p", "--full-index", change.base.commit, change.commit]),
  ]);
  // Every line of content has a prefix, so only a real header can match.
  const parts = patch.split(/\n(?=diff --git )/).values();
  return files.map((file) => {
    // A file that changes type, say into a link, is printed as a deletion and an addition.
    const own = file[0] === "T" ? [parts.next(), parts.next()] : [parts.next()];
    return { ...changedFile(file), patch: own.map(({ value }) => value).join("\n") };
  });
}

type FileLines = { path: string; added: number; removed: number };

/** A renamed file has no path in its row, and its old and new paths in the next two fields. */
const NUMSTAT_ROW = /(\d+|-)\t(\d+|-)\t(?:\0[^\0]+\0)?([^\0]+)\0/g;

/** As git counts them, so a renamed file counts only its edits. `diff` is the change's own. */
export async function linesChanged(
  repository: Repository,
  { base, commit }: Span,
  diff: readonly FileDiff[],
): Promise<FileLines[]> {
  const has = (status: FileDiff["status"]): boolean => diff.some((file) => file.status === status);
  // Most changes cannot hold a rename, and are spared a process.
  if (!has("added") || !has("deleted"))
    return diff.map((file) => ({ path: file.path, ...lineCounts(file) }));
  const args = [...DIFF, "--find-renames", "--numstat", "-z", base.commit, commit];
  const rows = (await withoutAttributes(repository).run(args)).matchAll(NUMSTAT_ROW);
  return [...rows].map(([, added, removed, path = ""]) => {
    // A binary file has "-" for both.
    return { path, added: Number(added) || 0, removed: Number(removed) || 0 };
  });
}

export async function patchBytes(git: Git, from: string, to: string): Promise<Buffer> {
  const patch = await git.run([...DIFF, "-p", "--binary", from, to], { isRaw: true });
  return Buffer.from(encodeNames(`${patch}\n`));
}

/** Empty if the commit has no such file. */
export async function fileText(git: Git, commit: string, path: string): Promise<string> {
  const [entry] = hasRawBytes(path) ? await entriesAt(git, commit, [path]) : [];
  return (await git.attempt(["cat-file", "blob", entry?.id ?? `${commit}:${path}`])).stdout;
}
