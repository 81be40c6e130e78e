// Names and prose as plain words, so that retryLimit, RETRY_LIMIT and "retry limit" can meet.

const NAME = /[\p{L}\p{N}_$]+/gu;
const WORD = /\p{Lu}+(?!\p{Ll})\p{N}*|\p{Lu}?[\p{Ll}\p{Lo}]+\p{N}*|\p{N}+/gu;

/** Grammar, and what nearly every task says of itself. */
const FILLER = new Set(
  `a about add added adds after all also an and any are as at be because been before being but by can
  change changes chore could do does doesn don feat fix fixed fixes for from had has have how if in
  instead into is it its just make makes may more must no not now of on only or other our should
  since so some such than that the their them then there these they this those to too up use used
  uses using was we were what when where which while will with without would you`.split(/\s+/),
);

/** A longer one is a hash or encoded data. */
const MAX_NAME_LENGTH = 60;
/** Further repeats would barely move a rank. */
const MAX_REPEATS = 16;
const MAX_KEYWORDS = 80;

export function wordsOf(name: string): string[] {
  return (name.match(WORD) ?? []).map((word) => word.toLowerCase());
}

/** Each name's words, and those of a longer name run together as well. */
function termsIn(text: string): string[] {
  return (text.match(NAME) ?? []).flatMap((name) => {
    const words = name.length > MAX_NAME_LENGTH ? [] : wordsOf(name);
    return words.length > 1 ? [...words, words.join("")] : words;
  });
}

/** What a text is found by. */
export function indexText(text: string): string {
  const counts = new Map<string, number>();
  for (const term of termsIn(text)) counts.set(term, (counts.get(term) ?? 0) + 1);
  const repeated = [...counts].map(([term, count]) =>
    `${term} `.repeat(Math.min(count, MAX_REPEATS)),
  );
  return repeated.join("");
}

const isTelling = (term: string): boolean =>
  term.length > 1 && !FILLER.has(term) && !/^\d{1,2}$/.test(term);

/** What to search for, the earliest first. */
export function keywordsOf(prose: string): string[] {
  const terms = termsIn(prose.replaceAll(/\bhttps?:\/\/\S+|#\d+/g, " "));
  return [...new Set(terms.filter(isTelling))].slice(0, MAX_KEYWORDS);
}

/** Neighbouring words run together, since "retry limit" may be what the code calls retryLimit. */
export function pairsOf(prose: string): string[] {
  const words = wordsOf(prose).slice(0, MAX_KEYWORDS);
  const pairs = words.slice(1).map((word, at) => [words[at] ?? "", word]);
  return pairs.filter((pair) => pair.some(isTelling)).map((pair) => pair.join(""));
}
