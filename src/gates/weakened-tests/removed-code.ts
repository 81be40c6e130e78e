// Which code a change removes for good, so that its tests may go with it.
import { type FileDiff, hunksOf } from "../../core/changes/diff";

/** Locals are left out, since a test cannot name them. */
const TOP_LEVEL = [
  /^(?:export (?:default |declare |abstract )*)?(?:async )?(?:function\*?|class|const|let|var|type|interface|enum|def|func) ([\w$]+)/,
  /^(?:module\.)?exports\.([\w$]+) *=/,
  /^([A-Z_]\w*)(?:: [^=]+)? = /,
  /^(?:pub(?:\(\w+\))? )?(?:(?:async|const|unsafe) )*(?:fn|struct|enum|trait) (\w+)/,
];
const METHODS = [
  /^(?: {2}|\t| {4})(?:(?:public|static|async|get|override) )*([\w$]+)(?:<.*>)?\(.*\{$/,
  /^ {4}(?:pub )?(?:async )?(?:def|fn) (\w+)/,
  /^func \([^)]*\) (\w+)/,
];
/** Many types have a method called `get`, so only a name of several words points to one. */
const SEVERAL_WORDS = /[a-z][A-Z]|[a-z]_[a-z]/;
const MAX_LINE_CHARACTERS = 300;

type Declaration = { name: string; lines: string[] };

const wordsIn = (text: string): Set<string> => new Set(text.match(/[\w$]+/g));

function declaredBy(line: string): string | undefined {
  const start = line.slice(0, MAX_LINE_CHARACTERS);
  const [outer, method] = [TOP_LEVEL, METHODS].map((patterns) =>
    patterns.map((pattern) => pattern.exec(start)?.[1]).find(Boolean),
  );
  return outer ?? (method && SEVERAL_WORDS.test(method) ? method : undefined);
}

function declarationsIn(text: string): Declaration[] {
  const found: Declaration[] = [];
  for (const line of text.split(/\r?\n/)) {
    const name = declaredBy(line);
    if (name !== undefined) found.push({ name, lines: [] });
    const current = found.at(-1);
    if (current && /\w/.test(line)) current.lines.push(line.replaceAll(current.name, "").trim());
  }
  return found;
}

/** Names that the diff stops declaring. Code that lives on under a new name is not among them. */
export function undeclaredNames(sources: FileDiff[]): Set<string> {
  const hunks = sources.flatMap(hunksOf);
  const before = hunks.flatMap((hunk) => declarationsIn(hunk.before));
  const after = hunks.flatMap((hunk) => declarationsIn(hunk.after));
  const [old, kept] = [before, after].map((all) => new Set(all.map(({ name }) => name)));
  const newLines = new Set(
    after.filter(({ name }) => !old?.has(name)).flatMap(({ lines }) => lines),
  );
  const isRenamed = ({ lines }: Declaration): boolean =>
    lines.filter((line) => newLines.has(line)).length * 2 >= lines.length;
  const gone = before.filter(
    (declaration) => !kept?.has(declaration.name) && !isRenamed(declaration),
  );
  return new Set(gone.map(({ name }) => name));
}

/** A name is gone only if no changed file still uses it: not the code, and not the tests. */
export function goneNames(undeclared: Set<string>, remaining: Iterable<string>): Set<string> {
  const gone = new Set(undeclared);
  for (const text of remaining) {
    for (const word of wordsIn(text)) gone.delete(word);
  }
  return gone;
}
