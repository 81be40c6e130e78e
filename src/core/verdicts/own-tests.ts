// Tells from a check's output whether the test that failed is one that the change wrote.
import { addedLines, type FileDiff } from "../changes/diff";

/** Runners also name the tests that pass, are skipped or print something, and shells repeat commands. */
const NOT_A_FAILURE = [
  /^\W*(ok|pass(ed)?|skip(ped)?|run(ning)?|subtest|stdout|stderr)\b|[✓✔√]/i,
  /\b(ok|passed|skipped)\b\W*(\d+%\])?$/i,
  /\s[.s]+\s+\[ *\d+%\]$/,
  /^[>$+] /,
];

const SAYS_FAILED = /\b(FAIL(ED)?|not ok|failed$)\b|[✖✕×]/;

const PATH_AND_LINE = /([\w@./-]+\.\w+)(?:(?::|", line )(\d+))?/g;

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

function namesTest(output: string, name: string): boolean {
  const parts = output.split(name);
  return parts.slice(1).some((after, at) => !/\w$/.test(parts[at] ?? "") && !/^\w/.test(after));
}

function isPathOf(named: string, { path }: FileDiff): boolean {
  const [shown, own] = [`/${named.replace(/^\.\//, "")}`, `/${path}`];
  return shown.endsWith(own) || own.endsWith(shown);
}

/** When older tests fail as well, the cause is more likely a service that they all use. */
function olderTestFails(
  lines: string[],
  diff: FileDiff[],
  isTest: (path: string) => boolean,
): boolean {
  return lines
    .filter((line) => SAYS_FAILED.test(line))
    .flatMap((line) => [...line.matchAll(PATH_AND_LINE)])
    .some(([, named = ""]) => isTest(named) && !diff.some((file) => isPathOf(named, file)));
}

/** Where the output gives line numbers, an older test in the same file is not the change's. */
function namesFile(output: string, file: FileDiff): boolean {
  const found = [...output.matchAll(PATH_AND_LINE)].filter(([, named = ""]) =>
    isPathOf(named, file),
  );
  const lines = found.flatMap(([, , line]) => (line === undefined ? [] : Number(line)));
  if (file.status === "added" || lines.length === 0) return found.length > 0;
  return addedLines(file).some(({ line }) => lines.includes(line));
}

/** The file of the change that holds the failing test, if any does. */
export function ownFailingTest(
  output: string,
  diff: FileDiff[],
  isTest: (path: string) => boolean,
): string | undefined {
  const lines = output
    .replaceAll("\\", "/")
    .split("\n")
    .filter((line) => !NOT_A_FAILURE.some((pattern) => pattern.test(line.trimEnd())));
  if (olderTestFails(lines, diff, isTest)) return undefined;
  const failing = lines.join("\n");
  return diff.find(
    (file) =>
      file.status !== "deleted" &&
      ((isTest(file.path) && namesFile(failing, file)) ||
        addedTestNames(file).some((name) => namesTest(failing, name))),
  )?.path;
}
