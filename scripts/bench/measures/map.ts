import assert from "node:assert/strict";
import { basename, delimiter, join, resolve } from "node:path";
import { MapCache } from "../../../src/engine/map/cache";
import { type Done, runMapper } from "../../../src/engine/map/mapper";
import { SLICE_FILES, sliceOf } from "../../../src/engine/map/slice";
import { Git } from "../../../src/git/git";
import { importCommits } from "../../../src/git/fast-import";
import { treeAt } from "../../../src/git/trees";
import { checkout, TestMachine } from "../../../test/support/machine";
import { casesIn, isSource } from "../commits";
import type { Figure } from "../figure";
import { keywordGrep } from "../keyword-grep";
import { largeRepository } from "../large-repository";
import { elapsedMs, median } from "../sampling";

const CHANGED_FILES = 10;
const UPDATES = 5;
const COMMITS_PER_REPOSITORY = 60;
const FEWEST_COMMITS = 100;

const NO_REPOSITORIES = `The slice was not measured, since that needs real commits.
Next: clone some public repositories, and run BENCH_REPOSITORIES=PATH${delimiter}PATH npm run bench -- map.`;

const fileOf = (git: Git): string => join(git.cwd, "map.sqlite");

function mapTo(git: Git, tree: string, isAfresh = false): Promise<Done> {
  const dist = join(checkout, "dist");
  return runMapper(git, { file: fileOf(git), dist, tree, isAfresh, isInBackground: false });
}

/** Each side is the mapper's whole process, from its start. Each commit edits ten other files. */
async function updateCost(git: Git, title: string): Promise<Figure> {
  const treeOf = (ref: string): Promise<string> => git.run(["rev-parse", `${ref}^{tree}`]);
  const first = treeAt(git, { tree: await treeOf("HEAD") });
  const paths = (await first.paths()).filter(isSource);
  const baseline = await elapsedMs(() => mapTo(git, first.id, true));
  const stride = Math.max(1, Math.floor(paths.length / CHANGED_FILES));
  const times: number[] = [];
  let parent = await git.run(["rev-parse", "HEAD"]);
  for (let round = 0; round < UPDATES; round++) {
    const spread = paths.filter((_, at) => at % stride === round % stride);
    const texts = [...(await first.read(spread.slice(0, CHANGED_FILES)))];
    const files = Object.fromEntries(
      texts.map(([path, text], at) => [path, text + "\n".repeat(1 + round * CHANGED_FILES + at)]),
    );
    const ref = `refs/edits/${round}`;
    await importCommits(git, [{ ref, parent, message: "Edit", files }]);
    parent = ref;
    const tree = await treeOf(ref);
    const update = async (): Promise<void> =>
      assert.equal((await mapTo(git, tree)).update.parsed, CHANGED_FILES);
    times.push(await elapsedMs(update));
  }
  return { title, unit: "ms", ours: median(times), baseline, target: { ratio: 0.05 } };
}

/** For each commit, whether the slice held a changed file, and which rankings of the grep did. */
type Trial = { slice: boolean; greps: string[] };

async function trialsIn(git: Git): Promise<Trial[]> {
  const trials: Trial[] = [];
  for (const { message, tree, changed } of await casesIn(git, COMMITS_PER_REPOSITORY)) {
    const isHit = (paths: string[]): boolean => paths.some((path) => changed.includes(path));
    await mapTo(git, tree);
    const slice = await MapCache.with(fileOf(git), 0, (cache) => sliceOf(cache, message, []));
    const rankings = await keywordGrep(treeAt(git, { tree }), message, SLICE_FILES);
    trials.push({
      slice: isHit(slice.map(({ path }) => path)),
      greps: [...rankings].filter(([, paths]) => isHit(paths)).map(([name]) => name),
    });
  }
  return trials;
}

/** The baseline is whichever ranking did best on these very commits. */
function hitRates(name: string, trials: Trial[]): Figure {
  const share = (isHit: (trial: Trial) => boolean): number =>
    (100 * trials.filter(isHit).length) / trials.length;
  const rankings = [...new Set(trials.flatMap(({ greps }) => greps))];
  return {
    title: `Slice holds a changed file, ${trials.length} commits of ${name}`,
    unit: "%",
    ours: share(({ slice }) => slice),
    baseline: Math.max(0, ...rankings.map((one) => share(({ greps }) => greps.includes(one)))),
  };
}

async function onRealRepositories(machine: TestMachine, sources: string[]): Promise<Figure[]> {
  const [costs, rates, all]: [Figure[], Figure[], Trial[]] = [[], [], []];
  for (const [at, source] of sources.entries()) {
    // The edits go into a clone, so the given repository is only read.
    const clone = join(machine.root, `clone-${at}`);
    await new Git(machine.root, machine.env).run([
      "clone",
      "--quiet",
      "--bare",
      "--shared",
      source,
      clone,
    ]);
    const git = new Git(clone, machine.env);
    costs.push(await updateCost(git, `Map after a ten-file commit, ${basename(source)}`));
    const trials = await trialsIn(git);
    rates.push(hitRates(basename(source), trials));
    all.push(...trials);
  }
  assert.ok(
    all.length >= FEWEST_COMMITS,
    `${all.length} commits are too few. Name more repositories.`,
  );
  return [...costs, ...rates, { ...hitRates("them all", all), target: { aboveRatio: 1 } }];
}

export async function map(): Promise<Figure[]> {
  const sources = (process.env.BENCH_REPOSITORIES ?? "").split(delimiter).filter(Boolean);
  if (sources.length === 0) console.error(NO_REPOSITORIES);
  const machine = new TestMachine();
  try {
    const git = new Git(machine.repo("large").path, machine.env);
    const files = largeRepository() as Record<string, string>;
    await importCommits(git, [{ ref: "refs/heads/main", message: "Start", files }]);
    const large = await updateCost(git, "Map after a ten-file commit, 20,000 files");
    if (sources.length === 0) return [large];
    return [
      large,
      ...(await onRealRepositories(
        machine,
        sources.map((path) => resolve(path)),
      )),
    ];
  } finally {
    machine.remove();
  }
}
