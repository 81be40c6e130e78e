// Tells from a check's output whether the test that failed is one that the change wrote.
import { addedLines, type FileDiff } from "../changes/diff";

/** Runners name the tests that passed or were skipped too. */
const NOT_A_FAILURE =
  /^\W*(ok|pass(ed)?|skip(ped)?|run(ning)?|subtest)\b|[✓✔√]|\b(ok|PASSED|SKIPPED)\b\W*(\d+%\])?$|\s[.s]+\s+\[ *\d+%\]$/i;

const TEST_NAMES = [
  /\b(?:it|test)(?:\.\w+)?\(\s*(["'`])(?<name>.{8,}?)\1/g,
  /\b(?:def|func|fn|void|fun) +(?<name>test\w+)\s*\(/gi,
  /(?:#\[(?:\w+::)?test\]|@Test)\s+(?:\w+ +)*?(?:fn|void|fun) +(?<name>\w+)/g,
];

function addedTestNames(file: FileDiff): string[] {
  const added = addedLines(file).map(({ text }) => text);
  const found = TEST_NAMES.flatMap((pattern) => [...added.join("\n").matchAll(pattern)]);
  return found.flatMap(({ groups }) => groups?.name ?? []);
}

/** What follows each mention of `name` that is not part of a longer word. */
function mentions(output: string, name: string): string[] {
  const parts = output.split(name);
  return parts.slice(1).filter((after, at) => !/[\w-]$/.test(parts[at] ?? "") && !/^\w/.test(after));
}

/** Where the output gives line numbers, an older test in the same file is not the change's. */
function namesFile(output: string, file: FileDiff): boolean {
  const found = mentions(output, file.path.slice(file.path.lastIndexOf("/") + 1));
  const lines = found.flatMap((after) => /^(?::|", line )(\d+)/.exec(after)?.[1] ?? []).map(Number);
  if (file.status === "added" || lines.length === 0) return found.length > 0;
  return addedLines(file).some(({ line }) => lines.includes(line));
}

/** The file of the change that holds the failing test, if any does. */
export function ownFailingTest(
  output: string,
  diff: FileDiff[],
  isTest: (path: string) => boolean,
): string | undefined {
  const failing = output
    .split("\n")
    .filter((line) => !NOT_A_FAILURE.test(line.trimEnd()))
    .join("\n");
  return diff.find(
    (file) =>
      file.status !== "deleted" &&
      ((isTest(file.path) && namesFile(failing, file)) ||
        addedTestNames(file).some((name) => mentions(failing, name).length > 0)),
  )?.path;
}
