// Reads a change, and decides what the prover is to try. It runs in the inspector.
import { createHash } from "node:crypto";
import { languageNameOf, readTrees, type SourceTree } from "../../code/source-tree";
import { pairTests } from "../../code/tests/pairing";
import { readSuite, type Test } from "../../code/tests/suite";
import { addedLines, type FileDiff, isBinary, normalisedPatch } from "../../core/changes/diff";
import type { Tree } from "../../core/changes/tree";
import { folderOf, foldersOf } from "../../core/paths";
import type { Rules } from "../../core/verdicts/rules";
import { type Effect, effectOf, type Sides } from "./changed-code";
import { type Edited, editedAssertions, editedRows, editedSnapshots } from "./expectations";
import { type Fault, faultsFor } from "./faults";
import { sortFiles, testMatcher } from "./files";
import { mocksOfSubject, stemOf } from "./mocks";
import type { Orders, Step } from "./orders";
import { ownTestsAmong, patternsFor } from "./own-tests";
import { isInlineTest } from "./shapes";
import { narrowed, type Selection, stepsIn, testCommands } from "./test-commands";

export type Job = {
  before: Tree;
  after: Tree;
  dist: string;
  diff: FileDiff[];
  rules: Pick<Rules, "tests" | "checks">;
  /** Trunk's own tests fail, so they are the ones to run on the old code. */
  fixesTrunk: boolean;
};

export type Plan = {
  /** `unread` is code that has no grammar here, or is too large. */
  effect: Effect | "unread";
  /** The same for the same patch and commands, wherever trunk has got to. */
  key: string;
  orders: Orders;
  faults: Fault[];
  /** The files whose tests, or their data, the change adds or edits. */
  testFiles: string[];
  addsTests: boolean;
  dropsACondition: boolean;
  edited: Edited[];
};

/** A larger file is most likely generated. */
const MAX_SOURCE_CHARACTERS = 500_000;
const MAX_NEAR_FILES = 20;

const pathsOf = (files: { path: string }[]): string[] => files.map(({ path }) => path);
const hash = (value: unknown): string =>
  createHash("sha1").update(JSON.stringify(value)).digest("hex");

async function treesOf(job: Job, files: FileDiff[]): Promise<Sides> {
  const paths = pathsOf(files).filter(languageNameOf);
  const read = async (tree: Tree): Promise<SourceTree[]> => {
    const texts = [...(await tree.read(paths))];
    // What is not UTF-8 could not be written back as it was.
    const usable = texts.filter(
      ([, text]) => text.length <= MAX_SOURCE_CHARACTERS && !text.includes("\uFFFD"),
    );
    return readTrees(job.dist, new Map(usable));
  };
  return { before: await read(job.before), after: await read(job.after) };
}

/** A Rust file's old code, with the tests that it has now. */
function withInlineTests(old: SourceTree, now: SourceTree): string {
  const partsOf = (tree: SourceTree, isTest: boolean): string[] =>
    (tree.nodes[0]?.children ?? []).flatMap((node) =>
      isInlineTest(tree, node) === isTest ? tree.textOf(node) : [],
    );
  return `${[...partsOf(old, false), ...partsOf(now, true)].join("\n")}\n`;
}

async function oldCodeOf(job: Job, undone: FileDiff[], code: Sides): Promise<Orders["oldCode"]> {
  const paths = pathsOf(
    undone.filter((file) => !isBinary(file) && !/^\w.* mode 1[26]0000$/m.test(file.patch)),
  );
  const texts = await job.before.read(paths);
  for (const old of code.before.filter(({ language }) => language === "rust")) {
    const now = code.after.find(({ path }) => path === old.path);
    if (now) texts.set(old.path, withInlineTests(old, now));
  }
  // A file that has become a folder, or the reverse, stays as the change has it.
  const folders = new Set(paths.flatMap(foldersOf));
  const fits = (path: string): boolean =>
    !folders.has(path) && !foldersOf(path).some((folder) => paths.includes(folder));
  return Object.fromEntries(paths.filter(fits).map((path) => [path, texts.get(path) ?? null]));
}

/** The change's own tests, or else those that are named after its files, or share a Go package with them. */
async function selectionFor(job: Job, own: Test[], faults: Fault[]): Promise<Selection> {
  if (own.length > 0) {
    const inGo = own.filter(({ path, title }) => title !== null && languageNameOf(path) === "go");
    return { files: [...new Set(pathsOf(own))], names: inGo.map(({ name }) => name) };
  }
  const isTest = testMatcher(job.rules);
  const places = new Set(
    pathsOf(faults).map((path) => (path.endsWith(".go") ? `${folderOf(path)}/` : stemOf(path))),
  );
  const isNear = (path: string): boolean =>
    places.has(path.endsWith(".go") ? `${folderOf(path)}/` : stemOf(path));
  const near = (await job.after.paths()).filter((path) => isTest(path) && isNear(path));
  const inline = pathsOf(faults).filter((path) => path.endsWith(".rs"));
  return { files: [...near.slice(0, MAX_NEAR_FILES), ...inline], names: [] };
}

async function commandsFor(
  job: Job,
  selection: Selection | undefined,
): Promise<Pick<Orders, "near" | "all" | "written">> {
  const written = testCommands(job.rules).map((command): Step => ({ folder: "", command }));
  const read = async (path: string): Promise<string> =>
    (await job.after.read([path])).get(path) ?? "";
  const steps = (await Promise.all(written.map((step) => stepsIn(step, read)))).flat();
  const near = selection && narrowed(steps, selection, testMatcher(job.rules));
  return { near, all: steps, written };
}

export async function planProof(job: Job): Promise<Plan> {
  const files = sortFiles(job.diff, job.rules);
  const [code, testTrees] = [await treesOf(job, files.code), await treesOf(job, files.tests)];
  const withInline = (side: keyof Sides): SourceTree[] => [
    ...testTrees[side],
    ...code[side].filter(({ language }) => language === "rust"),
  ];
  const tests = { before: withInline("before"), after: withInline("after") };
  const [old, now] = [readSuite(tests.before).tests, readSuite(tests.after).tests];
  const pairs = pairTests(old, now);
  const added = new Map(
    job.diff.map((file) => [file.path, addedLines(file).map(({ line }) => line)]),
  );

  // A test that is merely missing could be what fails on the old code, so deletions do not count.
  const written = pathsOf(files.tests.filter(({ status }) => status !== "deleted"));
  const own = ownTestsAmong(now, pairs, written);
  const testFiles = [...new Set([...written, ...pathsOf(own)])];
  // Any test may read changed data, or use a changed helper.
  const mayBeAny =
    job.fixesTrunk || (testFiles.length > 0 && own.every(({ title }) => title === null));

  const isRead = ({ path, status }: FileDiff): boolean =>
    code[status === "deleted" ? "before" : "after"].some((tree) => tree.path === path);
  const effect = effectOf(code);
  const seed = hash(job.diff.map(normalisedPatch));
  const { faults = [], dropsACondition = false } =
    effect === "code" ? faultsFor(code, added, seed) : {};
  const commands = await commandsFor(
    job,
    mayBeAny ? undefined : await selectionFor(job, own, faults),
  );
  const changedCode = code.after.map(({ text }) => text).join("\n");
  const paired = new Set(pairs.values());
  return {
    effect: effect !== "code" && !files.code.every(isRead) ? "unread" : effect,
    key: hash([seed, commands, job.fixesTrunk, faults.map(({ change }) => change)]),
    orders: {
      ...commands,
      oldCode: mayBeAny || own.length > 0 ? await oldCodeOf(job, files.undone, code) : undefined,
      faults,
      ownTests: mayBeAny
        ? [
            {
              pattern: "",
              asserts: own.length === 0 || own.some(({ assertions }) => assertions.length > 0),
            },
          ]
        : patternsFor(own),
    },
    faults,
    testFiles,
    dropsACondition,
    addsTests: now.some((test) => test.title !== null && !paired.has(test)),
    edited: [
      ...editedAssertions(pairs, now, code),
      ...editedRows(
        tests,
        old.filter((test) => !pairs.has(test)),
      ),
      ...editedSnapshots(job.diff),
      ...testTrees.after.flatMap((tree) =>
        mocksOfSubject(tree, added.get(tree.path) ?? [], changedCode),
      ),
    ],
  };
}
