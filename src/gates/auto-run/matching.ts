// Finds a path's rows in the table.
import { literalPattern } from "../../core/text";
import { type Row, table } from "./table";

const SIGNS: Record<string, string> = { "**": ".*", "*": "[^/]*", "{": "(?:", ",": "|", "}": ")" };

const sourceOf = (pattern: string): string =>
  pattern.replaceAll(/\*\*?|./g, (sign) => SIGNS[sign] ?? literalPattern(sign));

const patternsOf = ({ paths }: Row): string[] => paths.toLowerCase().split(/\s+/);

/** One expression for all, since it is tried on every path of a repository. */
function expressionFor(patterns: string[]): RegExp {
  return new RegExp(`(?:^|/)(?:${patterns.map(sourceOf).join("|")})$`, "s");
}

/** The name that macOS or Windows would open: they ignore case, some unseen signs, or a last dot. */
export function folded(path: string): string {
  if (!/[^ -~]|[. ](\/|$)/.test(path)) return path.toLowerCase();
  return path
    .normalize("NFKC")
    .replaceAll(/\p{Cf}|(?<![. ])[. ]+(?=\/|$)/gu, "")
    .toLowerCase();
}

/** "a{b,c}" as "ab" and "ac". */
function expanded(pattern: string): string[] {
  const [group, choices = ""] = /\{([^{}]*)\}/.exec(pattern) ?? [];
  if (group === undefined) return [pattern];
  return choices.split(",").flatMap((choice) => expanded(pattern.replace(group, choice)));
}

/** ".a/b/c" gives ".a" and ".a/b". */
function dotFoldersIn(pattern: string): string[] {
  const steps = pattern.startsWith(".") ? pattern.split("/").slice(0, -1) : [];
  return steps.map((_, at) => steps.slice(0, at + 1).join("/"));
}

type Expressions = { rows: [Row, RegExp][]; any: RegExp; folder: RegExp };
let known: Expressions | undefined;

/** Made on first use, as most commands of the CLI judge nothing. */
function expressions(): Expressions {
  if (known) return known;
  const running = table.filter(({ kind }) => kind === "auto-run").flatMap(patternsOf);
  return (known = {
    rows: table.map((row) => [row, expressionFor(patternsOf(row))]),
    any: expressionFor(table.flatMap(patternsOf)),
    folder: expressionFor([...new Set(running.flatMap(expanded).flatMap(dotFoldersIn))]),
  });
}

export function rowsFor(path: string): Row[] {
  const { rows, any } = expressions();
  const name = folded(path);
  return any.test(name) ? rows.flatMap(([row, own]) => (own.test(name) ? row : [])) : [];
}

/** A link or a submodule there would supply files of the table from elsewhere. */
export function isListedFolder(path: string): boolean {
  return expressions().folder.test(folded(path));
}
