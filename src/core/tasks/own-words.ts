// What the operator's own words ask for: a dependency to add, a test to delete, or an issue to close.
import type { Task } from "./task";

export type Words = { title: string; body?: string; criteria?: string[] };

/** Without `isCertain` the words may as well mean a part of the project, as in "use the billing package". */
export type NamedDependency = { name: string; isCertain: boolean };

/** `files` may be whole paths or their ends. `titles` are names of single tests. */
export type NamedTests = { files: string[]; titles: string[] };

const FENCED = /^ *(`{3,}|~{3,})[^]*?(^ *\1|$(?![^]))/gm;
const QUOTED_OR_HIDDEN = /^ *>.*$|<!--[^]*?(-->|$(?![^]))/gm;
const NEGATION = /\b(not|never|no|without|avoid|instead of|rather than)\b|n['’]t\b/i;
/** Long enough for any sentence, and it bounds the patterns' work. */
const MAX_CLAUSE_LENGTH = 500;

/** Quotations and blocks of code are somebody else's. */
function ownTexts({ title, body = "", criteria = [] }: Words): string[] {
  const lines = body.replaceAll(/\r\n?/g, "\n");
  return [title, lines.replaceAll(FENCED, "").replaceAll(QUOTED_OR_HIDDEN, ""), ...criteria];
}

/** Each clause, up to any word that denies the rest. */
function ownClauses(words: Words): string[] {
  return ownTexts(words)
    .flatMap((text) =>
      text.split(/\n\s*(?:\n|[-*] |\d+\. )|[.;!?](?:\s|$)|\s\(|\)(?=\s|$)|,? but /),
    )
    .map((clause) => clause.slice(0, MAX_CLAUSE_LENGTH).replaceAll(/\s+/g, " "))
    .map((clause) => clause.split(NEGATION)[0]?.trim() ?? "")
    .filter(Boolean);
}

const NAME = String.raw`[\x60"']?@?\w[\w./:@^~=<>[\]-]*[\x60"']?(?: v?\d[\w.]*)?`;
const LIST = String.raw`(${NAME}(?:(?:,? and |, )${NAME})*)`;
const ADD = String.raw`\b(?:add(?:ing)?|install(?:ing)?|introduce|(?:pull|bring) in)`;
const USE = String.raw`(?:${ADD}|\b(?:use|using|with|adopt|(?:switch|migrate|move) to))`;
const KINDS = "(?:(?:an?|the|our|new|dev|development|runtime|direct|peer|optional|test)[ -]?)*";
const DEPENDENCY = String.raw`${KINDS}(?:dependenc(?:y|ies)|deps?)\b`;
const MANIFEST = String.raw`\x60?(?:package\.json|requirements[\w-]*\.txt|pyproject\.toml|Cargo\.toml|go\.mod)`;
const INSTALL =
  "(?:npm (?:install|i|add)|(?:pnpm|yarn|bun|uv|poetry|cargo) add|pip3? install|go get)";

const pattern = (source: string): RegExp => new RegExp(source, "gi");

const CERTAIN = [
  `${USE} ${LIST} as ${DEPENDENCY}`,
  `${ADD} ${DEPENDENCY}(?: on|:)? ${LIST}`,
  `${ADD} ${LIST} to ${DEPENDENCY}`,
  `${ADD} (?:the )?${LIST} ${DEPENDENCY}`,
  String.raw`\x60${INSTALL} ([^\x60]+)\x60`,
  String.raw`(?<!\x60)\b${INSTALL} (?:-\S+ )*(${NAME})`,
].map(pattern);

const LIKELY = [
  String.raw`${USE} the ${LIST} (?:npm |python |go )?(?:package|library|crate)s?\b`,
  `${ADD} ${LIST} to (?:the )?${MANIFEST}`,
  String.raw`^install (${NAME})(?=$|,| (?:and|for|to)\b)`,
].map(pattern);

const NO_NAME = new Set(
  `a an the it its them this that these those any all some one new our missing needed required standard same
   existing dev development runtime peer optional test circular dependency dependencies deps package packages
   for to in of if as from between injection graph check checks support and with on`.split(/\s+/),
);

/** Without quotes, extras and a version. */
function namesIn(list: string): string[] {
  // What follows a flag is its value, unless the flag only says where the package goes.
  const [packages = ""] = list.split(/(?:^| )-(?!D\b|-dev\b|-save|u\b)/);
  return packages
    .split(/,? and |,? /)
    .map((word) => word.replaceAll(/[`"']/g, "").replace(/(?<=.)[@=<>~^[].*|[.:]$/, ""))
    .filter((name) => /^@?[a-z]/i.test(name) && !/^v\d/.test(name))
    .filter((name) => !NO_NAME.has(name.toLowerCase()));
}

export function namedDependencies(words: Words): NamedDependency[] {
  const clauses = ownClauses(words);
  const matching = (patterns: RegExp[]): string[] =>
    clauses
      .flatMap((clause) => patterns.flatMap((one) => [...clause.matchAll(one)]))
      .flatMap(([, list = ""]) => namesIn(list));
  const certain = matching(CERTAIN);
  const names = new Set([...certain, ...matching(LIKELY)]);
  return [...names].map((name) => ({ name, isCertain: certain.includes(name) }));
}

const REMOVAL = /\b(?:delete|remove|drop|skip|disable|get rid of)\b(.*)/i;
/** What comes after these is no longer what is to be removed. */
const NEXT_REQUEST =
  /\b(?:and|then|,) (?:then )?(?:add|write|update|fix|keep|extend|move|make|run)\b/i;
const PATH = /[\w@.[\]-]*(?:\/[\w@.[\]-]*)+|[\w.-]+\.[a-z]\w{0,5}\b/gi;
const TITLE =
  /["“`]([^"”`]{4,})["”`]|(?<!\w)'([^']{4,})'|(?<![\w/.])(test_\w+|[Tt]est[A-Z]\w+)\b(?!\.\w)/g;

export function namedTests(words: Words): NamedTests {
  const objects = ownClauses(words).flatMap(
    (clause) => REMOVAL.exec(clause)?.[1]?.split(NEXT_REQUEST)[0] ?? [],
  );
  const files = objects.flatMap((text) => text.match(PATH) ?? []);
  const titles = objects
    .filter((text) => /test|spec/i.test(text))
    .flatMap((text) => [...text.matchAll(TITLE)])
    .map(([, ...forms]) => forms.join(""))
    .filter((title) => !files.includes(title));
  return { files: files.map((path) => path.replaceAll(/^\.\/|\/$/g, "")), titles };
}

const CLOSING =
  /(?<!(?:not|never|n['’]t|partly|partially) )\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +((?:[\w.-]+\/[\w.-]+)?#\d+|https?:\/\/[\w.:/-]+\/issues\/\d+)(?![\w'’])/gi;
const MAX_CLOSED_ISSUES = 20;

/** References such as `#7`. There are none unless the operator wrote the task. */
export function issuesClosedBy(
  { title, origin }: Pick<Task, "origin" | "title">,
  contract: Omit<Words, "title">,
): string[] {
  const texts = origin.isOwnWords ? ownTexts({ ...contract, title }) : [];
  const found = texts.flatMap((text) => [...text.replaceAll(/`[^`\n]*`/g, "").matchAll(CLOSING)]);
  return [...new Set(found.map(([, issue = ""]) => issue))].slice(0, MAX_CLOSED_ISSUES);
}
