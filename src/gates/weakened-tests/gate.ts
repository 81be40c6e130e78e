import { languageNameOf } from "../../code/source-tree";
import { addedLines, type FileDiff, hunksOf } from "../../core/changes/diff";
import { testFileMatcher } from "../../core/changes/test-files";
import type { Fact } from "../../core/decisions/facts";
import { listed, plural } from "../../core/text";
import type { Gate, GateInput } from "../gate";
import { inspected, TookTooLong } from "../inspector/inspector";
import { withTimeLimit } from "../time-limit";
import { editedChecks } from "./check-commands";
import { intermediateFiles, mayBeRunBy } from "./check-steps";
import type { Compared } from "./compare-tests";
import { isRunnerConfig, loosenedSettings } from "./runner-settings";
import { readSides, weakening } from "./weakening";

const LIMIT_MS = 30_000;

/** Data that tests read. It may well look like tests. */
const FIXTURE = /(^|\/)(fixtures?|__fixtures__|testdata|node_modules|vendor)\//i;
const OTHER_CODE = /\.(rb|kts?|scala|cs|php|swift|c|cc|cpp|exs|dart|lua|sh|bats|feature)$/i;
const NAMED_AS_TEST = /(test|spec)[^/]*$|\.(bats|feature)$/i;
/** An edit with none of these within three lines leaves a file's inline tests as they were. */
const NEAR_A_TEST = /assert|check_|#\[|\btests?\b|\breturn\b|\bif false|\/\*|\nBinary files /;

const pathsOf = (files: FileDiff[]): string[] => files.map(({ path }) => path);

/** These files could not be compared, so the operator is asked. */
function unread(files: FileDiff[]): Fact[] {
  return files.map(({ path, patch }) => {
    const text = `Changes ${path}, which could not be compared within ${LIMIT_MS / 1000} s.`;
    return weakening({ path, how: "unread", identity: patch.match(/^[-+].*/gm), text });
  });
}

async function compareTests(
  { before, after, dist }: GateInput,
  files: FileDiff[],
  sources: FileDiff[],
): Promise<Compared> {
  const tallies = (["added", "removed"] as const).map((how) => {
    return { of: "tests" as const, how, count: 0, names: [] };
  });
  const nothing = { facts: [], tallies, compared: [] };
  if (files.length === 0) return nothing;
  try {
    return await inspected(
      "tests",
      { before, after, dist, paths: pathsOf(files), sources },
      LIMIT_MS,
    );
  } catch (error) {
    if (error instanceof TookTooLong) return { ...nothing, facts: unread(files) };
    throw error;
  }
}

/** A deleted file is reported even if no test can be recognised in it. */
function deletedFiles(files: FileDiff[], diff: FileDiff[]): Fact[] {
  const deleted = files.filter(
    ({ path, status }) => status === "deleted" && NAMED_AS_TEST.test(path),
  );
  if (deleted.length === 0) return [];
  const added = new Set(diff.flatMap(addedLines).map(({ text }) => text.trim()));
  return deleted.flatMap((file) => {
    const lines = hunksOf(file).flatMap(({ before }) => before.split("\n"));
    const isMoved = lines.filter((line) => added.has(line.trim())).length >= lines.length * 0.8;
    const text = `Deletes the test file ${file.path}.`;
    return isMoved ? [] : weakening({ path: file.path, how: "deleted", identity: file.path, text });
  });
}

async function compareChecks(input: GateInput, files: FileDiff[]): Promise<Fact[]> {
  const { checks, softChecks, tests } = input.rules;
  const commands = [
    ...Object.values({ ...checks, ...softChecks }),
    ...(tests.run ? [tests.run] : []),
  ];
  const isScript = mayBeRunBy(commands);
  const touched = files.filter(({ path }) => isScript(path) || isRunnerConfig(path));
  if (touched.length === 0) return [];

  const paths = pathsOf(touched);
  const sides = await readSides(input, [...paths, ...intermediateFiles(commands)]);
  const facts = withTimeLimit(LIMIT_MS, () => [
    ...editedChecks(commands, sides).filter(({ name }) => paths.includes(name)),
    ...loosenedSettings(paths.filter(isRunnerConfig), sides),
  ]);
  return facts ?? unread(touched);
}

export const weakenedTests: Gate<"weakened-tests"> = {
  name: "weakened-tests",
  async judge(input) {
    const diff = await input.diff();
    const files = diff.filter(({ path }) => !FIXTURE.test(path));
    const isTest = testFileMatcher(input.rules.tests.paths);
    const readable = files.filter(({ path }) => languageNameOf(path) !== undefined);
    const holdsTests = ({ path, patch }: FileDiff): boolean =>
      isTest(path) || (languageNameOf(path) === "rust" && NEAR_A_TEST.test(patch));
    const sources = readable.filter(({ path }) => !isTest(path));
    const tests = await compareTests(input, readable.filter(holdsTests), sources);

    // A file whose tests were compared is judged by them alone, even if a check runs it by name.
    const compared = new Set(tests.compared);
    const others = files.filter(({ path }) => !compared.has(path));
    const foreign = others.filter(({ path }) => isTest(path) && OTHER_CODE.test(path));
    const blank = others.filter(({ path }) => /\.(test|spec)\.[cm]?[jt]sx?$/.test(path));
    const [first, ...rest] = [
      ...tests.facts,
      ...deletedFiles([...foreign, ...blank], diff),
      ...(await compareChecks(input, others)),
    ];

    const edited = pathsOf(foreign.filter(({ status }) => status === "modified"));
    const gap = `These tests are in a language that is not read for weakening: ${listed(edited)}.`;
    const notes = { tallies: tests.tallies, notVerified: edited.length > 0 ? [gap] : [] };
    if (first) return { kind: "needsDecision", facts: [first, ...rest], ...notes };
    return { kind: "passed", examined: [plural(diff.length, "file")], ...notes };
  },
};
