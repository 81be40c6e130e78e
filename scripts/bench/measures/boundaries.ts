import assert from "node:assert/strict";
import { join } from "node:path";
import type { Change } from "../../../src/core/tasks/task";
import { findCrossings } from "../../../src/gates/boundaries/crossings";
import { changedFiles } from "../../../src/git/diffs";
import { Git } from "../../../src/git/git";
import { importCommits } from "../../../src/git/fast-import";
import { treeAt } from "../../../src/git/trees";
import { checkout, TestMachine } from "../../../test/support/machine";
import type { Figure } from "../figure";
import { elapsedMs, medians } from "../sampling";

const FILES_PER_FOLDER = 20;
const CHANGED_FILES = 10;
const HEADER = "/**\n * Copyright the authors. See LICENSE.\n */\n";
const rules = { boundaries: { folders: [], public: [], entryPoints: [] }, tests: { paths: [] } };

/** `size` is a package's files. Its entry passes on the first `publicFolders`. */
type Layout = { packages: number; size: number; publicFolders: number };

const SMALL: Layout = { packages: 1, size: 200, publicFolders: 10 };
const ROUNDS = { warmUps: 3, rounds: 21 };

const range = (count: number): number[] => [...Array(count).keys()];

function moduleText(name: string, parameters = "a: number"): string {
  const functions = range(20).map(
    (at) =>
      `export function ${name}_${at}(${at === 0 ? parameters : ""}): number { return ${at}; }\n`,
  );
  return `${HEADER}import { z } from "zod";\n\n// Its input.\nconst input = z.number();\n${functions.join("")}`;
}

/** In each folder an index passes on two modules. */
function packageFiles(root: string, { size, publicFolders }: Layout): [string, string][] {
  const folders = range(size / FILES_PER_FOLDER);
  const stars = (names: string[]): string =>
    HEADER + names.map((name) => `export * from "./${name}";\n`).join("");
  const manifest = {
    name: root.replace("/", "-"),
    main: "dist/index.js",
    dependencies: { zod: "4" },
  };
  return [
    [`${root}/package.json`, JSON.stringify(manifest)],
    [`${root}/src/index.ts`, stars(range(publicFolders).map((at) => `part${at}`))],
    ...folders.flatMap((folder) =>
      range(FILES_PER_FOLDER).map((file): [string, string] =>
        file === 0
          ? [`${root}/src/part${folder}/index.ts`, stars(["m1", "m2"])]
          : [`${root}/src/part${folder}/m${file}.ts`, moduleText(`p${folder}m${file}`)],
      ),
    ),
  ];
}

/** Each round has a trunk of its own, as when every task lands before the next is checked. */
async function checker(
  machine: TestMachine,
  layout: Layout,
  count: number,
): Promise<() => Promise<number>> {
  const git = new Git(machine.repo(Object.values(layout).join("-")).path, machine.env);
  const files = Object.fromEntries(
    range(layout.packages).flatMap((at) => packageFiles(`packages/p${at}`, layout)),
  );
  const edits = Object.fromEntries(
    range(CHANGED_FILES).map((at) => [
      `packages/p0/src/part${at}/m1.ts`,
      moduleText(`p${at}m1`, "a: number, b: number"),
    ]),
  );
  const rounds = range(count);
  await importCommits(git, [
    { ref: "refs/start", message: "Start", files },
    ...rounds.flatMap((at) => [
      {
        ref: `refs/trunks/${at}`,
        parent: "refs/start",
        message: "Trunk",
        files: { round: `${at}` },
      },
      { ref: `refs/changes/${at}`, parent: `refs/trunks/${at}`, message: "Change", files: edits },
    ]),
  ]);

  return async () => {
    const at = rounds.shift();
    const [commit = "", tree = "", base = "", baseTree = ""] = (
      await git.run([
        "rev-parse",
        ...[`refs/changes/${at}`, `refs/trunks/${at}`].flatMap((ref) => [ref, `${ref}^{tree}`]),
      ])
    ).split("\n");
    const change: Change = { commit, tree, base: { commit: base, tree: baseTree } };
    return elapsedMs(async () => {
      const [before, after] = [treeAt(git, change.base), treeAt(git, change)];
      const survey = { before, after, rules, dist: join(checkout, "dist") };
      const { facts } = await findCrossings({ ...survey, files: await changedFiles(git, change) });
      assert.equal(facts.length, CHANGED_FILES);
    });
  };
}

async function againstSmall(title: string, layout: Layout, ratio = 1.5): Promise<Figure> {
  const machine = new TestMachine();
  const count = ROUNDS.warmUps + ROUNDS.rounds;
  try {
    const sides = {
      ours: await checker(machine, layout, count),
      baseline: await checker(machine, SMALL, count),
    };
    return {
      title: `Boundaries, ${title}`,
      unit: "ms",
      ...(await medians(ROUNDS, sides)),
      target: { ratio },
    };
  } finally {
    machine.remove();
  }
}

export async function boundaries(): Promise<Figure[]> {
  const onePackage = { ...SMALL, size: 20_000 };
  return [
    await againstSmall("20,000 files in 100 packages", { ...SMALL, packages: 100 }),
    await againstSmall("20,000 files in one package", onePackage),
    await againstSmall(
      "the same with 3,000 public modules",
      { ...onePackage, publicFolders: 1000 },
      2,
    ),
  ];
}
