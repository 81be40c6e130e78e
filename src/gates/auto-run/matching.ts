import { literalPattern } from "../../core/text";
import { type Row, table } from "./table";

const SIGNS: Record<string, string> = { "**": ".*", "*": "[^/]*", "{": "(?:", ",": "|", "}": ")" };

const sourceOf = (pattern: string): string =>
  pattern.replaceAll(/\*\*?|./g, (sign) => SIGNS[sign] ?? literalPattern(sign));

const patternsOf = ({ paths }: Row): string[] => paths.toLowerCase().split(/\s+/);

function expressionFor(patterns: string[]): RegExp {
  return new RegExp(`(?:^|/)(?:${patterns.map(sourceOf).join("|")})$`, "s");
}

/** The name that macOS or Windows would open: they ignore case, some invisible characters, or a last dot. */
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

/** A path can match the table only if it has one of the `names` as a step, or else one of the `parts`. */
type Index = { rows: [Row, RegExp][]; names: Set<string>; parts: RegExp; folder: RegExp };
let known: Index | undefined;

const longestOf = (texts: string[]): string =>
  texts.toSorted((a, b) => b.length - a.length)[0] ?? "";

/** Made on first use, as most commands of the CLI judge nothing. */
function index(): Index {
  if (known) return known;
  const running = table.filter(({ kind }) => kind === "auto-run").flatMap(patternsOf);
  const names = new Set<string>();
  const parts = new Set<string>();
  for (const pattern of table.flatMap(patternsOf).flatMap(expanded)) {
    const name = pattern.split("/").find((step) => !step.includes("*"));
    if (name) names.add(name);
    else parts.add(literalPattern(longestOf(pattern.split("*"))));
  }
  return (known = {
    rows: table.map((row) => [row, expressionFor(patternsOf(row))]),
    names,
    parts: new RegExp([...parts].join("|")),
    folder: expressionFor([...new Set(running.flatMap(expanded).flatMap(dotFoldersIn))]),
  });
}

/** It must be fast: it is called for every path of a repository, and nearly all have no row. */
export function rowsFor(path: string): Row[] {
  const { rows, names, parts } = index();
  const name = folded(path);
  const mayMatch = parts.test(name) || name.split("/").some((step) => names.has(step));
  return mayMatch ? rows.flatMap(([row, own]) => (own.test(name) ? row : [])) : [];
}

/** A link or a submodule there would supply files of the table from elsewhere. */
export function isListedFolder(path: string): boolean {
  return index().folder.test(folded(path));
}
