// Each line of live code that holds a task's vocabulary. The builder and the gate get the same list.
import { wordsOf } from "../../code/map/words";
import { isForeign, isSample, isUncovered, sourceEcosystem } from "../../code/places";
import { isLockFile } from "../../core/changes/dependency-files";
import { testFileMatcher } from "../../core/changes/test-files";
import { clip, oneLine } from "../../core/text";
import type { GateInput } from "../gate";
import { type Term, vocabularyOf } from "./vocabulary";

const MAX_PLACES_PER_TERM = 20;
const MAX_PLACES = 40;
const MAX_FILES_READ = 200;
/** A longer line is minified, or data. */
const MAX_LINE_LENGTH = 1000;
const MAX_QUOTE_LENGTH = 140;

const SETTINGS = /\.(jsonc?|ya?ml|toml|ini|cfg|conf|properties|sql|proto|graphql|prisma|html)$/i;
const NAMED_SETTINGS = /(^|\/)(Dockerfile|Makefile|\.env\.(example|sample))$/;
const NOT_LIVE = /^(docs?|dist|build|out|target)\/|(^|\/)(migrations|\.changeset)\//i;
const COMMENT = /^\s*(\/\/|\/\*|\*(\s|\/|$)|#(\s|$)|--\s|<!--)/;

export type Place = { path: string; line: number; text: string };

export type Sweep = {
  /** The names that were found, and those that were found too often to list. */
  swept: string[];
  tooCommon: string[];
  places: Place[];
};

type Subject = Pick<GateInput, "assignment" | "before" | "filesWith" | "rules">;

function liveMatcher(testPaths: readonly string[]): (path: string) => boolean {
  const isTest = testFileMatcher(testPaths);
  const isCode = (path: string): boolean =>
    sourceEcosystem(path) !== undefined ||
    isUncovered(path) ||
    SETTINGS.test(path) ||
    NAMED_SETTINGS.test(path);
  const isAside = (path: string): boolean =>
    isTest(path) || isSample(path) || isForeign(path) || isLockFile(path) || NOT_LIVE.test(path);
  return (path) => isCode(path) && !isAside(path);
}

const patternOf = ({ words }: Term): string => words.join("[-_]?");

/** Whole words only: DEFAULT_RETRY_LIMIT holds retryLimit, and retryLimiter does not. */
function holds(line: string, { words }: Term): boolean {
  const wanted = words.join("");
  return (line.match(/[\w-]+/g) ?? [])
    .map(wordsOf)
    .some((own) =>
      own.some((_, from) =>
        words.some((_word, more) => own.slice(from, from + more + 1).join("") === wanted),
      ),
    );
}

function placesOf(term: Term, texts: Map<string, string>): Place[] {
  const pattern = new RegExp(patternOf(term), "i");
  const isPlace = (row: string): boolean =>
    row.length <= MAX_LINE_LENGTH && pattern.test(row) && !COMMENT.test(row) && holds(row, term);
  return [...texts].flatMap(([path, text]) =>
    text.split("\n").flatMap((row, at) => {
      return isPlace(row) ? { path, line: at + 1, text: clip(oneLine(row), MAX_QUOTE_LENGTH) } : [];
    }),
  );
}

const keyOf = ({ path, line }: Place): string => `${path}:${line}`;

/** It searches nothing for a task that names nothing. */
export async function sweepFor({ assignment, before, filesWith, rules }: Subject): Promise<Sweep> {
  const terms = vocabularyOf(assignment);
  const isLive = liveMatcher(rules.tests.paths);
  const textsWith = async (some: Term[]): Promise<Map<string, string> | undefined> => {
    const paths = (await filesWith(some.map(patternOf).join("|"))).filter(isLive);
    return paths.length > MAX_FILES_READ ? undefined : before.read(paths);
  };
  // One search serves every term, unless a common one is among them.
  const shared = terms.length > 1 ? await textsWith(terms) : undefined;

  const found = new Map<string, Place>();
  const [swept, tooCommon]: [string[], string[]] = [[], []];
  for (const term of terms) {
    const texts = shared ?? (await textsWith([term]));
    const own = texts && placesOf(term, texts);
    const total = new Set([...found.keys(), ...(own ?? []).map(keyOf)]).size;
    if (!own || own.length > MAX_PLACES_PER_TERM || total > MAX_PLACES)
      tooCommon.push(term.written);
    else if (own.length > 0) {
      swept.push(term.written);
      for (const place of own) found.set(keyOf(place), place);
    }
  }
  const inOrder = (a: Place, b: Place): number => a.path.localeCompare(b.path) || a.line - b.line;
  return { swept, tooCommon, places: [...found.values()].toSorted(inOrder) };
}

export function placeList(places: Place[]): string {
  return places.map((place) => `${oneLine(keyOf(place))}: ${place.text}`).join("\n");
}
