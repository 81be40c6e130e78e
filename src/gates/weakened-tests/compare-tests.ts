// Compares the tests before and after a change. It runs in the inspector.
import { readTrees } from "../../code/source-tree";
import { pairTests } from "../../code/tests/pairing";
import { readSuite, type Test } from "../../code/tests/suite";
import type { FileDiff } from "../../core/changes/diff";
import type { Fact } from "../../core/decisions/facts";
import { clip, oneLine } from "../../core/text";
import type { Notes } from "../../core/verdicts/notes";
import type { GateInput } from "../gate";
import { type Comparison, weakeningsIn } from "./comparison";
import { goneNames, undeclaredNames } from "./removed-code";
import { readSides } from "./weakening";

const MAX_NAMED_TESTS = 5;

/** `paths` hold tests, and `sources` are the other files of code that changed. */
type Job = Pick<GateInput, "before" | "after" | "dist"> & { paths: string[]; sources: FileDiff[] };

/** `compared` are the files that held tests before. */
export type Compared = { facts: Fact[]; tallies: Notes["tallies"]; compared: string[] };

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

export async function compareTests(job: Job): Promise<Compared> {
  const sides = await readSides(job, job.paths);
  const before = readSuite(await readTrees(job.dist, sides.before));
  const after = readSuite(await readTrees(job.dist, sides.after));
  const pairs = pairTests(before.tests, after.tests);
  const comparison = { before, after, pairs, gone: new Set<string>() };
  const found = {
    facts: weakeningsIn(comparison),
    tallies: talliesOf(comparison),
    compared: [...new Set(before.tests.map(({ path }) => path))],
  };

  const undeclared = found.facts.length > 0 ? undeclaredNames(job.sources) : new Set<string>();
  if (undeclared.size === 0) return found;
  const code = await job.after.read(job.sources.map(({ path }) => path));
  const gone = goneNames(undeclared, [...code.values(), ...sides.after.values()]);
  return { ...found, facts: weakeningsIn({ ...comparison, gone }) };
}
