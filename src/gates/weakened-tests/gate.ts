import { addedLines, type FileDiff } from "../../core/diff";
import type { Fact } from "../../core/facts";
import { hunksOf } from "../../core/hunks";
import type { Notes } from "../../core/notes";
import { testFileMatcher } from "../../core/test-files";
import { clip, listed, oneLine, plural } from "../../core/text";
import type { Gate, GateInput } from "../gate";
import { editedChecks, goBetweens, mayBeRunBy } from "./check-commands";
import { weakeningsIn } from "./comparison";
import { pairTests } from "./pairing";
import { goneNames, undeclaredNames } from "./removed-code";
import { isRunnerConfig, loosenedSettings } from "./runner-settings";
import { languageOf, readSuite, type Test } from "./suite";
import { weakening } from "./weakening";

type Texts = Map<string, string>;
type Sides = { before: Texts; after: Texts };

const MOST_FILE_CHARACTERS = 1_000_000;
const MOST_NAMED_TESTS = 5;

/** Data that tests read. It may well look like tests. */
const FIXTURE = /(^|\/)(fixtures?|__fixtures__|testdata|node_modules|vendor)\//i;
const OTHER_CODE = /\.(rb|java|kts?|scala|cs|php|swift|c|cc|cpp|exs|dart|lua|sh|bats|feature)$/i;
/** An edit with none of these within three lines leaves a file's inline tests as they were. */
const NEAR_A_TEST = /assert|check_|#\[|\btests?\b|\breturn\b|\bif false|\/\*/;

const pathsOf = (files: FileDiff[]): string[] => files.map(({ path }) => path);

async function sidesOf({ before, after }: GateInput, paths: string[]): Promise<Sides> {
  const [old, now] = await Promise.all([before.read(paths), after.read(paths)]);
  return { before: old, after: now };
}

function tally(how: "added" | "removed", tests: Test[]): NonNullable<Notes["tallies"]>[number] {
  const titles = tests.flatMap(({ title }) => title ?? []);
  const names = titles.slice(0, MOST_NAMED_TESTS).map((title) => clip(oneLine(title), 100));
  return { of: "tests", how, count: titles.length, names };
}

/** Takes the files that are too large out of `sides`. Nobody can say that they were not weakened. */
function setAsideLarge(sides: Sides, files: FileDiff[]): Fact[] {
  const isLarge = ({ path }: FileDiff): boolean =>
    Object.values(sides).some((texts) => (texts.get(path)?.length ?? 0) > MOST_FILE_CHARACTERS);
  return files.filter(isLarge).map(({ path, patch }) => {
    for (const texts of Object.values(sides)) texts.delete(path);
    const text = `Changes ${path}, whose tests cannot be compared: it is over the limit of 1 MB.`;
    return weakening({ path, how: "unread", identity: patch.match(/^[-+].*/gm), text });
  });
}

async function compareTests(input: GateInput, files: FileDiff[], sources: FileDiff[]) {
  const sides = await sidesOf(input, pathsOf(files));
  const unread = setAsideLarge(sides, files);
  const [before, after] = [readSuite(sides.before), readSuite(sides.after)];
  const pairs = pairTests(before.tests, after.tests);
  let facts = weakeningsIn({ before, after, pairs, isOfRemovedCode: () => false });

  const undeclared = facts.length > 0 ? undeclaredNames(sources) : new Set<string>();
  if (undeclared.size > 0) {
    const code = await input.after.read(pathsOf(sources));
    const gone = goneNames(undeclared, [...code.values(), ...sides.after.values()]);
    const isOfRemovedCode = (_: string, words: string[]): boolean =>
      words.some((it) => gone.has(it));
    facts = weakeningsIn({ before, after, pairs, isOfRemovedCode });
  }

  const kept = new Set(pairs.values());
  const tallies = [
    tally(
      "added",
      after.tests.filter((test) => !kept.has(test)),
    ),
    tally(
      "removed",
      before.tests.filter((test) => !pairs.has(test)),
    ),
  ];
  return { facts: [...unread, ...facts], tallies };
}

/** Tests in another language cannot be read, but it shows when a file of them goes for good. */
function deletedFiles(files: FileDiff[]): Fact[] {
  const added = new Set(files.flatMap(addedLines).map(({ text }) => text.trim()));
  return files.flatMap((file) => {
    if (file.status !== "deleted") return [];
    const lines = hunksOf(file).flatMap(({ before }) => before.split("\n"));
    if (lines.filter((line) => added.has(line.trim())).length >= lines.length * 0.8) return [];
    const text = `Deletes the test file ${file.path}.`;
    return weakening({ path: file.path, how: "deleted", identity: file.path, text });
  });
}

async function compareChecks(input: GateInput, files: FileDiff[]): Promise<Fact[]> {
  const { checks, softChecks, tests } = input.rules;
  const commands = [
    ...Object.values({ ...checks, ...softChecks }),
    ...(tests.run ? [tests.run] : []),
  ];
  const isTest = testFileMatcher(tests.paths);
  // A test that a check names outright is judged as a test.
  const isJudgedAsTest = (path: string): boolean =>
    isTest(path) &&
    languageOf(path) !== undefined &&
    !/(^|\/)(scripts?|bin|tools)\/|run/.test(path);
  const scripts = pathsOf(files)
    .filter(mayBeRunBy(commands))
    .filter((path) => !isJudgedAsTest(path));
  const configs = pathsOf(files).filter(isRunnerConfig);
  if (scripts.length + configs.length === 0) return [];

  const others = goBetweens(commands).filter((path) => !isJudgedAsTest(path));
  const { before, after } = await sidesOf(input, [...scripts, ...configs, ...others]);
  return [
    ...editedChecks(commands, before, after),
    ...configs.flatMap((path) =>
      loosenedSettings(path, before.get(path) ?? "", after.get(path) ?? ""),
    ),
  ];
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
    const foreign = files.filter(({ path }) => isTest(path) && OTHER_CODE.test(path));

    const tests = await compareTests(input, readable.filter(holdsTests), sources);
    const [first, ...rest] = [
      ...tests.facts,
      ...deletedFiles(foreign),
      ...(await compareChecks(input, files)),
    ];
    const edited = pathsOf(foreign.filter(({ status }) => status === "modified"));
    const gap = `These tests are in a language that is not read for weakening: ${listed(edited)}.`;
    const notes = { tallies: tests.tallies, notVerified: edited.length > 0 ? [gap] : [] };
    if (first) return { kind: "needsDecision", facts: [first, ...rest], ...notes };
    return { kind: "passed", examined: [plural(diff.length, "file")], ...notes };
  },
};
