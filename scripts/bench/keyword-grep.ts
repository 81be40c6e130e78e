// The slice's rival: a grep for the same keywords, in the paths and texts of source files only.
import { keywordsOf } from "../../src/code/map/words";
import type { Tree } from "../../src/core/changes/tree";
import { isSource } from "./commits";

type Hits = { count: number; rarity: number; isInPath: boolean }[];

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** Ways to rank the files that a grep finds. The best of them is the baseline. */
const RANKINGS: Record<string, (hits: Hits) => number> = {
  "most matches": (hits) => sum(hits.map(({ count }) => count)),
  "most keywords": (hits) => hits.length,
  "rarest keywords": (hits) => sum(hits.map(({ rarity }) => rarity)),
  "rarest keywords, paths double": (hits) =>
    sum(hits.map(({ rarity, isInPath }) => (isInPath ? 2 * rarity : rarity))),
};

/** For each ranking, its first `size` files. Ties go to the file with more matches. */
export async function keywordGrep(
  tree: Tree,
  message: string,
  size: number,
): Promise<Map<string, string[]>> {
  const texts = await tree.read((await tree.paths()).filter(isSource));
  const files = [...texts].map(([path, text]) => {
    return { path, text: `${path}\n${text}`.toLowerCase(), hits: [] as Hits, matches: 0 };
  });
  for (const keyword of keywordsOf(message)) {
    const holders = files.filter(({ text }) => text.includes(keyword));
    const rarity = Math.log(1 + files.length / holders.length);
    for (const file of holders) {
      const count = file.text.split(keyword).length - 1;
      file.hits.push({ count, rarity, isInPath: file.path.toLowerCase().includes(keyword) });
      file.matches += count;
    }
  }
  const found = files.filter(({ hits }) => hits.length > 0);
  const firstBy = (score: (hits: Hits) => number): string[] =>
    found
      .toSorted((a, b) => score(b.hits) - score(a.hits) || b.matches - a.matches)
      .slice(0, size)
      .map(({ path }) => path);
  return new Map(Object.entries(RANKINGS).map(([name, score]) => [name, firstBy(score)]));
}
