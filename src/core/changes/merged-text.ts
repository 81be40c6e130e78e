// Whether a file that merged with no conflict still holds what one side did to it.

type Texts = { base: string; side: string; opposite: string; merged: string };

export const isLfsPointer = (text: string): boolean =>
  text.startsWith("version https://git-lfs.github.com/spec/");

const wordsOf = (text: string): Set<string> => new Set(text.match(/[\p{L}\p{N}_]+/gu));

function lineCounts(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of text.split("\n")) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}

/** True if `merged` has gained each line that `side` gained, and lost each that it lost. */
function followsLines({ base, side, merged }: Texts): boolean {
  const [before, own, after] = [lineCounts(base), lineCounts(side), lineCounts(merged)];
  const change = (counts: Map<string, number>, line: string): number =>
    Math.sign((counts.get(line) ?? 0) - (before.get(line) ?? 0));
  const changed = [...before.keys(), ...own.keys()].filter((line) => change(own, line) !== 0);
  return changed.length > 0 && changed.every((line) => change(after, line) === change(own, line));
}

export function hasChangeOf(texts: Texts): boolean {
  const { base, side, opposite, merged } = texts;
  if (side === base || side === merged) return true;
  // Both may have made the same change, and the opposite side more besides.
  if (merged === opposite) return !side.includes("\0") && followsLines(texts);
  if (side.includes("\0")) return true;
  // A merge driver may reformat the file, so only words are compared.
  const [old, kept] = [wordsOf(base), wordsOf(merged)];
  return [...wordsOf(side)].every((word) => old.has(word) || kept.has(word));
}
