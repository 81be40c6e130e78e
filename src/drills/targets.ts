// Chooses the source files that a project's tests are likeliest to load.
import { posix } from "node:path";
import { isDependencyFile } from "../core/changes/dependency-files";
import { testFileMatcher } from "../core/changes/test-files";
import type { Tree } from "../core/changes/tree";
import type { Rules } from "../core/verdicts/rules";
import { isCode, sabotaged } from "./sabotage";

const MAX_TESTS_READ = 300;
const MAX_TARGETS = 100;

/** Build and test tooling is skipped: breaking it fails a check without any test running. */
const TOOLING_FOLDER =
  /(^|\/)(\.[^/]+|node_modules|vendor|third_party|dist|build|scripts?|tools?|docs?|examples?|bench\w*|fixtures?)\//i;
const TOOLING_FILE =
  /(^|\/)(\.[^/]*|(setup|build|manage|noxfile|gulpfile|gruntfile)\.\w+)$|\.(config|conf|setup|min|d)\.\w+$/i;
const SCRIPT_LISTS = ["package.json", "Makefile"];

const NOT_A_PRODUCT = /\.md$|(^|\/)(licen[cs]e[^/]*|makefile)$/i;
const IMPORT_LINE = /^.*\b(import|require|require_relative|from|use|source|include)\b.*$/gm;

const wordsOf = (text: string): string[] =>
  text.toLowerCase().match(/[a-z\d]+([_-][a-z\d]+)*/g) ?? [];

/** What an import calls the file. An entry point goes by its folder. */
function moduleName(path: string): string {
  const { dir, name } = posix.parse(path);
  const isEntry = /^(index|__init__|mod|lib)$/.test(name) && dir !== "";
  return (isEntry ? posix.basename(dir) : name).toLowerCase();
}

/** For each name, how many tests import it or are named after it. */
async function mentions(tree: Tree, tests: string[]): Promise<Map<string, number>> {
  const counts = new Map<string, number>();
  for (const [path, text] of await tree.read(tests.slice(0, MAX_TESTS_READ))) {
    const subject = posix.parse(path).name.replaceAll(/^test[_-]|[._-](test|spec)$/g, "");
    const imports = text.match(IMPORT_LINE) ?? [];
    for (const word of new Set(wordsOf([subject, ...imports].join(" "))))
      counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return counts;
}

/** The text of every command that the checks may lead to. */
async function commandsOf(tree: Tree, { checks }: Rules): Promise<string> {
  const lists = await tree.read(SCRIPT_LISTS);
  const scripts = /"scripts"\s*:\s*\{.*?"\s*\}/s.exec(lists.get("package.json") ?? "")?.[0];
  return [...Object.values(checks), scripts, lists.get("Makefile")].join("\n");
}

/** Falls back on wider choices, for a project may be all scripts, or hold no code at all. */
function candidates(paths: string[], runsTheChecks: (path: string) => boolean): string[] {
  const own = paths.filter((path) => !TOOLING_FILE.test(path) && !isDependencyFile(path));
  const code = own.filter(isCode);
  const choices = [
    code.filter((path) => !TOOLING_FOLDER.test(path) && !runsTheChecks(path)),
    code.filter((path) => !runsTheChecks(path)),
    code,
    own.filter((path) => !TOOLING_FOLDER.test(path) && !NOT_A_PRODUCT.test(path)),
    own.filter((path) => !TOOLING_FOLDER.test(path)),
  ];
  return choices.find((choice) => choice.length > 0) ?? [];
}

/** Paths with their text, the likeliest first. */
export async function targetsIn(tree: Tree, rules: Rules): Promise<[string, string][]> {
  const isTest = testFileMatcher(rules.tests.paths);
  const paths = await tree.paths();
  const counts = await mentions(tree, paths.filter(isTest).filter(isCode));
  const score = (path: string): number => counts.get(moduleName(path)) ?? 0;
  const depth = (path: string): number => path.split("/").length;
  const sources = paths.filter((path) => !isTest(path));
  const named = new Set((await commandsOf(tree, rules)).split(/[\s"'=;&|]+(?:\.\/)?/));
  const ranked = candidates(sources, (path) => named.has(path) && score(path) === 0)
    .toSorted((a, b) => score(b) - score(a) || depth(a) - depth(b))
    .slice(0, MAX_TARGETS);

  const texts = await tree.read(ranked);
  const canBeBroken = ([path, text]: [string, string]): boolean =>
    text.trim() !== "" &&
    !text.includes("\0") &&
    !text.includes("\uFFFD") &&
    sabotaged(path, text, true) !== sabotaged(path, text, false);
  return ranked.map((path): [string, string] => [path, texts.get(path) ?? ""]).filter(canBeBroken);
}
