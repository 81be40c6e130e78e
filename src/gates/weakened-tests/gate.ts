import { addedLines, type FileDiff, hunksOf } from "../../core/changes/diff";
import { testFileMatcher } from "../../core/changes/test-files";
import type { Fact } from "../../core/decisions/facts";
import { clip, listed, oneLine, plural } from "../../core/text";
import type { Notes } from "../../core/verdicts/notes";
import type { Gate, GateInput } from "../gate";
import { withTimeLimit } from "../time-limit";
import { editedChecks } from "./check-commands";
import { intermediateFiles, mayBeRunBy } from "./check-steps";
import { type Comparison, weakeningsIn } from "./comparison";
import { pairTests } from "./pairing";
import { goneNames, undeclaredNames } from "./removed-code";
import { isRunnerConfig, loosenedSettings } from "./runner-settings";
import { languageOf, readSuite, type Test } from "./suite";
import { readSides, type Sides, weakening } from "./weakening";

const LIMIT_MS = 10_000;
const MAX_NAMED_TESTS = 5;

/** Data that tests read. It may well look like tests. */
const FIXTURE = /(^|\/)(fixtures?|__fixtures__|testdata|node_modules|vendor)\//i;
const OTHER_CODE = /\.(rb|java|kts?|scala|cs|php|swift|c|cc|cpp|exs|dart|lua|sh|bats|feature)$/i;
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

function talliesOf({ before, after, pairs }: Comparison): Notes["tallies"] {
  const kept = new Set(pairs.values());
  const sides: ["added" | "removed", Test[]][] = [
    ["added", after.tests.filter((test) => !kept.has(test))],
    ["removed", before.tests.filter((test) => !pairs.has(test))],
  ];
  return sides.map(([how, tests]) => {
    const titles = tests.flatMap(({ title }) => title ?? []);
    const names = titles.slice(0, MAX_NAMED_TESTS).map((title) => clip(oneLine(title), 100));
    return { of: "tests", how, count: titles.length, names };
  });
}

function compare(sides: Sides): Comparison & { facts: Fact[] } {
  const [before, after] = [readSuite(sides.before), readSuite(sides.after)];
  const comparison = {
    before,
    after,
    pairs: pairTests(before.tests, after.tests),
    gone: new Set<string>(),
  };
  return { ...comparison, facts: weakeningsIn(comparison) };
}

async function compareTests(
  input: GateInput,
  files: FileDiff[],
  sources: FileDiff[],
): Promise<Comparison & { facts: Fact[] }> {
  const sides = await readSides(input, pathsOf(files));
  const found = withTimeLimit(LIMIT_MS, () => compare(sides));
  if (!found) return { ...compare({ before: new Map(), after: new Map() }), facts: unread(files) };

  const undeclared = found.facts.length > 0 ? undeclaredNames(sources) : new Set<string>();
  if (undeclared.size === 0) return found;
  const code = await input.after.read(pathsOf(sources));
  const gone = goneNames(undeclared, [...code.values(), ...sides.after.values()]);
  return { ...found, facts: weakeningsIn({ ...found, gone }) };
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
    const readable = files.filter(({ path }) => languageOf(path) !== undefined);
    const holdsTests = ({ path, patch }: FileDiff): boolean =>
      isTest(path) || (languageOf(path)?.hasInlineTests === true && NEAR_A_TEST.test(patch));
    const sources = readable.filter(({ path }) => !isTest(path));
    const tests = await compareTests(input, readable.filter(holdsTests), sources);

    // A file whose tests were compared is judged by them alone, even if a check runs it by name.
    const compared = new Set(tests.before.tests.map(({ path }) => path));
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
    const notes = { tallies: talliesOf(tests), notVerified: edited.length > 0 ? [gap] : [] };
    if (first) return { kind: "needsDecision", facts: [first, ...rest], ...notes };
    return { kind: "passed", examined: [plural(diff.length, "file")], ...notes };
  },
};
