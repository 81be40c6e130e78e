// The names in a tree as a checkout has them: a file under a link has the link's name too.
import { joined } from "../../code/places";
import {
  folderHolds,
  folderOf,
  foldersAbove,
  nameOf,
  pathMatcher,
  seenFrom,
} from "../../core/paths";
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
function folded(path: string): string {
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

/** A path can match the table only if it matches `hint`, which has a word of each pattern. */
type Index = { rows: [Row, RegExp][]; hint: RegExp; folder: RegExp };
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
    if (name) names.add(literalPattern(name));
    else parts.add(literalPattern(longestOf(pattern.split("*"))));
  }
  return (known = {
    rows: table.map((row) => [row, expressionFor(patternsOf(row))]),
    hint: new RegExp([`(?:^|/)(?:${[...names].join("|")})(?:/|$)`, ...parts].join("|")),
    folder: expressionFor([...new Set(running.flatMap(expanded).flatMap(dotFoldersIn))]),
  });
}

/** It must be fast: it is called for every path of a repository, and nearly all have no row. */
function rowsFor(path: string): Row[] {
  const { rows, hint } = index();
  const name = folded(path);
  return hint.test(name) ? rows.flatMap(([row, own]) => (own.test(name) ? row : [])) : [];
}

/** A link or a submodule there would supply files of the table from elsewhere. */
export function isListedFolder(path: string): boolean {
  return index().folder.test(folded(path));
}

/** A link that leads to its own folder would give names without end. */
const MAX_LINK_STEPS = 8;
const MAX_NAMES = 200;
const MAX_PATH_LENGTH = 1000;

const ENDINGS = [
  "",
  ".js",
  ".cjs",
  ".mjs",
  ".ts",
  ".py",
  "/index.js",
  "/__main__.py",
  "/__init__.py",
];
const SOURCE_FOLDER = /(^|\/)(src|tests?)\//i;

export class Layout {
  /** By folded name. Where case matters, several files can share one. */
  #byName: Map<string, string[]> | undefined;
  /** By the path that they lead to. */
  readonly #linksTo = new Map<string, string[]>();

  constructor(
    readonly paths: readonly string[],
    private readonly links: ReadonlyMap<string, string>,
  ) {
    for (const [link, written] of links) {
      const target = joined(folderOf(link), written);
      this.#linksTo.set(target, [...(this.#linksTo.get(target) ?? []), link]);
    }
  }

  /** Made on first use, since many repositories have nothing that names a file. */
  get #files(): Map<string, string[]> {
    if (this.#byName) return this.#byName;
    const files = new Map<string, string[]>();
    for (const path of this.paths) {
      for (const name of this.namesOf(path).map(folded))
        files.set(name, files.get(name)?.concat(path) ?? [path]);
    }
    return (this.#byName = files);
  }

  /** Its own path comes first. */
  namesOf(path: string): string[] {
    if (this.#linksTo.size === 0) return [path];
    const names = new Set([path]);
    let latest = [path];
    for (let step = 0; step < MAX_LINK_STEPS && latest.length > 0; step++) {
      latest = latest
        .flatMap((name) => this.#throughOneLink(name))
        .filter((name) => !names.has(name));
      for (const name of latest) names.add(name);
      if (names.size > MAX_NAMES) break;
    }
    return [...names];
  }

  #throughOneLink(name: string): string[] {
    return [name, ...foldersAbove(name)].flatMap((target) =>
      (this.#linksTo.get(target) ?? [])
        .filter((link) => !folderHolds(link, name))
        .map((link) => joined(link, seenFrom(target, name))),
    );
  }

  /** The table's rows for any of a file's names, each with that name. */
  rowsOf(path: string): [Row, name: string][] {
    if (this.#linksTo.size === 0 && rowsFor(path).length === 0) return [];
    return this.namesOf(path).flatMap((name) =>
      rowsFor(name)
        .filter((row) => !this.#isModule(row, name))
        .map((row): [Row, string] => [row, name]),
    );
  }

  /** The rows that files have only by way of this link to a folder. */
  rowsThrough(link: string): Row[] {
    const isBehind = (path: string): boolean =>
      this.namesOf(path).some((name) => name.startsWith(`${link}/`));
    return this.paths
      .filter(isBehind)
      .flatMap((path) =>
        this.rowsOf(path).flatMap(([row]) => (rowsFor(path).includes(row) ? [] : row)),
      );
  }

  #isModule({ manifests }: Row, name: string): boolean {
    const folder = folderOf(name);
    const has = (file: string): boolean => this.#files.has(folded(joined(folder, file)));
    if (!manifests || folder === "" || manifests.some(has)) return false;
    return SOURCE_FOLDER.test(name) || has("__init__.py");
  }

  /** The files and links of that name, and the links on the way to it. */
  at(name: string): string[] {
    const onTheWay = foldersAbove(name).filter((folder) => this.links.has(folder));
    return [...(this.#files.get(folded(name)) ?? []), ...onTheWay];
  }

  /**
   * What a path in the file `from` may mean. Tools differ on the folder that they start in, so the
   * nearest that has such a file is taken. An interpreter may add an ending.
   */
  resolve(from: string, written: string): string[] {
    if (written.length > MAX_PATH_LENGTH) return [];
    // TypeScript names a module by the file that it will be compiled to.
    const spellings = [...ENDINGS.map((end) => written + end), written.replace(/js$/, "ts")];
    for (const folder of foldersAbove(from)) {
      const found = spellings.flatMap((path) => this.at(joined(folder, path)));
      if (found.length > 0) return [...new Set(found)];
    }
    return [];
  }

  matching(pattern: string): string[] {
    return this.paths.filter(pathMatcher([pattern]));
  }

  /** Every file of that name, in whatever folder. */
  called(name: string): string[] {
    return this.paths.filter((path) => nameOf(path) === name);
  }
}
