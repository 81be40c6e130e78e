// The project under work: text files whose lines are all different, and a check that reads them.
import type { Tree } from "./git-reader";

export const SHARED_FILE = "shared.txt";
export const NOTES_FILE = "notes.txt";
/** Ignored. The set-up command makes it, and the checks need it. */
export const INSTALLED_FILE = "node_modules/stamp";
/** Ignored too. Where set-up also builds, it must run again for a tree with other files. */
export const BUILT_FILE = "built/out";

export const BUG = "bug";
export const CLAIM = "claims the port";
export const CLAIMED_TWICE = "The port is claimed twice.";
export const SPOILT = "Every check passes.";
/** What a check says when the change is not at fault. */
export const TIMED_OUT = "Something timed out.";
export const SERVICE_DOWN = "The database is down.";
export const OFFLINE = "npm error code ECONNRESET";
/** No check and no reviewer objects to these, so only the engine keeps them off trunk. */
export const MARKER = /^(<{7}|={7}|>{7})/;

/** What an agent that may only read leaves in its worktree. */
export const MEDDLING = "from a reader";

export const SECOND_BRANCH = "release";

export const firstFiles = (project: string) => ({
  ".gitignore": "/node_modules\n/built\nhidden-*\n",
  [SHARED_FILE]: "shared\n",
  [NOTES_FILE]: `notes of ${project}\n`,
  "first.test.lua": "expects nothing\n",
});

export const fileOfTask = (taskId: number) => `task-${taskId}.txt`;

/** Source that an ignore rule hides. Like all code here it has no grammar, as one loads in real time. */
export const hiddenFileOfTask = (taskId: number) => `hidden-${taskId}.css`;

export const codeFileOfTask = (taskId: number) => `code-${taskId}.lua`;
export const testFileOfTask = (taskId: number) => `code-${taskId}.test.lua`;
export const codeOfTask = (taskId: number) => `does ${taskId}`;
export const testOfTask = (taskId: number) => `expects ${codeOfTask(taskId)}`;

/** CI runs it by itself. */
export const ciFileOfTask = (taskId: number) => `Jenkinsfile.task-${taskId}`;

export const sharedLineOfTask = (taskId: number) => `from task ${taskId}`;

export const linesOf = (text = "") => text.split("\n").filter(Boolean);

export const textOf = (lines: string[]) => lines.map((line) => `${line}\n`).join("");

export const allLines = (files: Tree) => Object.values(files).flatMap((text) => linesOf(text));

/** The first test whose code is missing. */
export function failingTest(files: Tree) {
  const lines = allLines(files);
  const fails = (line: string) => !lines.includes(line.slice("expects ".length));
  return lines.find((line) => line.startsWith("expects does") && fails(line));
}

/** What a check prints as it fails on these files, or undefined if it passes. */
export function faultIn(files: Tree) {
  const lines = allLines(files);
  if (lines.includes(BUG)) return "There is a bug.";
  if (failingTest(files)) return "A test fails.";
  return lines.filter((line) => line === CLAIM).length > 1 ? CLAIMED_TWICE : undefined;
}

/** The lines that `files` has and `other` lacks, each with its file's name. */
export function linesOnlyIn(files: Tree, other: Tree) {
  const found = Object.entries(files).flatMap(([name, text]) =>
    linesOf(text)
      .filter((line) => !linesOf(other[name]).includes(line))
      .map((line) => `${name}: ${line}`),
  );
  return found.toSorted();
}

/** Equal for changes that add and remove the same lines. */
export function changeKey(files: Tree, base: Tree) {
  return JSON.stringify({ added: linesOnlyIn(files, base), removed: linesOnlyIn(base, files) });
}
