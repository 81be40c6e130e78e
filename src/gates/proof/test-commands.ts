// The commands that run a project's tests, without its linters, and cut down to a few files.
import { posix } from "node:path";
import { languageNameOf, type LanguageName } from "../../code/source-tree";
import { folderHolds, folderOf, nameOf, pathMatcher, seenFrom } from "../../core/paths";
import { shellWord } from "../../core/text";
import { testChecks } from "../../core/verdicts/checks";
import type { Rules } from "../../core/verdicts/rules";
import { scriptsIn } from "../weakened-tests/check-steps";
import type { Step } from "./orders";

/** The test files to run, and in Go the tests. With no names, all that the files hold. */
export type Selection = { files: string[]; names: string[] };

type Runner = {
  language: LanguageName;
  /** Matches a step's words up to the runner's own arguments. */
  program: RegExp;
  /** `flags` are the arguments that name no test. */
  narrowed(flags: string[], selection: Selection): string[];
};

const LAUNCHER =
  /^(\w+=\S* |(cross-env|npx|bunx|c8|nyc|(pnpm|npm|yarn) exec|pnpm|(uv|poetry|pipenv|hatch|yarn) run|yarn|\S*python[\d.]* -m) (--?\S+ )*)*(\S*\/)?/
    .source;
const launched = (program: string): RegExp => new RegExp(`${LAUNCHER}(${program})( |$)`);

const LINTER = launched(
  "eslint|xo|standard|prettier|oxlint|biome|tsd|tstyche|attw|publint|knip|size-limit|ruff|flake8|mypy|pyright|black|pylint|isort|golangci-lint|staticcheck|go vet|cargo (clippy|fmt)|(vue-)?tsc .*--noEmit|(nyc|c8) (report|check-coverage)",
);
/** Go's such flags stay, since its cache holds what was compiled with them. */
const MEASURES_COVERAGE = /^--(cov|coverage|experimental-test-coverage)\b/;
const TAKES_A_VALUE =
  /^(-[rcpmkgtoWR]|-(coverprofile|coverpkg|run|skip|tags)|--(require|reporter|test-reporter|grep|config|import|loader|project|rootdir|root|dir|ignore|exclude|file|cov|setupFiles))$/;

const withFiles =
  (...more: string[]): Runner["narrowed"] =>
  (flags, { files }) => [...flags, ...more, ...files];

const classesOf = (files: string[]): string[] =>
  files.map((path) => nameOf(path).replace(/\.java$/, ""));

const RUNNERS: Runner[] = [
  {
    language: "javascript",
    program: launched("(node|tsx)( \\S+)*? --test|mocha|ava|tape|bun test"),
    narrowed: withFiles(),
  },
  {
    language: "javascript",
    program: launched("jest"),
    narrowed: withFiles("--coverage=false", "--runTestsByPath"),
  },
  {
    language: "javascript",
    program: launched("vitest"),
    narrowed: withFiles("--coverage.enabled=false"),
  },
  { language: "python", program: launched("pytest"), narrowed: withFiles() },
  {
    language: "go",
    program: launched("go test"),
    narrowed: (flags, { files, names }) => [
      ...flags,
      "-v",
      "-vet=off",
      ...(names.length > 0 ? ["-run", shellWord(`^(${names.join("|")})$`)] : []),
      ...new Set(files.map((path) => `./${folderOf(path)}`)),
    ],
  },
  {
    language: "rust",
    program: launched("cargo test"),
    narrowed(flags, { files }) {
      const own = files.flatMap((path) => /(?:^|\/)tests\/([^/]+)\.rs$/.exec(path)?.[1] ?? []);
      const targets =
        own.length === files.length ? own.flatMap((name) => ["--test", name]) : ["--tests"];
      return ["--no-fail-fast", ...targets, ...flags.filter((flag) => flag !== "--no-fail-fast")];
    },
  },
  {
    language: "java",
    program: launched("mvnw?"),
    narrowed: (flags, { files }) => [
      ...flags,
      `-Dtest=${classesOf(files).join(",")}`,
      "-Dsurefire.failIfNoSpecifiedTests=false",
    ],
  },
  {
    language: "java",
    program: launched("gradlew?"),
    narrowed: (flags, { files }) => [
      ...flags,
      ...classesOf(files).flatMap((name) => ["--tests", name]),
    ],
  },
];

/** A linter that rejects a fault, or a new test beside the old code, says nothing about either. */
export function testCommands({ tests, checks }: Pick<Rules, "tests" | "checks">): string[] {
  return tests.run === undefined ? Object.values(testChecks(checks)) : [tests.run];
}

const wordsOf = (command: string): string[] => command.match(/(?:[^\s"']|"[^"]*"|'[^']*')+/g) ?? [];

/** More than programs with their arguments, one after another. */
function usesTheShell(command: string): boolean {
  const words = wordsOf(command);
  const changesShell = (word: string, at: number): boolean =>
    (words[at - 1] ?? "&&") === "&&" &&
    (/^(export|source|\.|set)$/.test(word) ||
      (/^\w+=/.test(word) && (words[at + 1] ?? "&&") === "&&"));
  return words.some(
    (word, at) => (word !== "&&" && /^[^"']*[|;&`(<>\\#]/.test(word)) || changesShell(word, at),
  );
}

const CALLS_A_SCRIPT =
  /^(?:(?:npm|pnpm|yarn)(?: -\S+)*(?: run(?:-script)?)?|bun run)(?: -s| --silent)? ([\w:.-]+)(?: --(?= ))?(.*)$/;
const MAX_SCRIPT_DEPTH = 5;

type ReadManifest = (path: string) => Promise<string>;

/** Follows `&&`, `cd` and a package's scripts. Any other use of the shell stays one step. */
export async function stepsIn(whole: Step, read: ReadManifest, depth = 0): Promise<Step[]> {
  const joined = whole.command.trim().replaceAll(/\s*\n\s*/g, " && ");
  if (usesTheShell(joined) || depth > MAX_SCRIPT_DEPTH) return [whole];
  const steps: Step[] = [];
  let { folder } = whole;
  for (const command of joined.split(/\s+&&\s+(?=(?:[^"']|"[^"]*"|'[^']*')*$)/)) {
    const [, inside] = /^cd ([\w./-]+)$/.exec(command) ?? [];
    if (inside !== undefined) folder = posix.join(folder, inside).replace(/^\.$|\/$/, "");
    else if (command.startsWith("cd ")) return [whole];
    else if (!LINTER.test(command))
      steps.push(...(await followScript({ folder, command }, read, depth)));
  }
  return steps;
}

async function followScript(step: Step, read: ReadManifest, depth: number): Promise<Step[]> {
  const [, name, rest = ""] = CALLS_A_SCRIPT.exec(step.command) ?? [];
  if (name === undefined || / (-r|--recursive|-w|--workspaces?|--filter)\b/.test(step.command))
    return [step];
  const scripts = scriptsIn(await read(posix.join(step.folder, "package.json")));
  if (!scripts.has(name)) return [step];
  const texts = [
    scripts.get(`pre${name}`),
    `${scripts.get(name)}${rest}`,
    scripts.get(`post${name}`),
  ];
  const steps: Step[] = [];
  for (const command of texts)
    if (command) steps.push(...(await stepsIn({ ...step, command }, read, depth + 1)));
  return steps;
}

const runnerOf = ({ command }: Step): Runner | undefined =>
  usesTheShell(command) || command.includes("\n")
    ? undefined
    : RUNNERS.find(({ program }) => program.test(command));

/** Undefined if the runner has none of the selected files to run. */
function narrowedStep(
  step: Step,
  runner: Runner,
  selection: Selection,
  isTest: (path: string) => boolean,
): Step | undefined {
  const called = runner.program.exec(step.command)?.[0] ?? "";
  const given = wordsOf(step.command.slice(called.length));
  const bare = (word: string): string =>
    word.replaceAll(/^["']|["']$/g, "").replace(/\/?\.\.\.$/, "");
  const isPlace = (word: string, at: number): boolean =>
    /^(javascript|python|go)$/.test(runner.language) &&
    !word.startsWith("-") &&
    !TAKES_A_VALUE.test(given[at - 1] ?? "") &&
    (/[*/]|^\.$/.test(word) || isTest(word) || isTest(`${word}/`));
  const places = given.filter(isPlace).map(bare);
  // A test that the project's own command would pass over proves nothing.
  const isRun =
    places.length === 0 || places.includes(".") ? (): boolean => true : pathMatcher(places);
  const files = selection.files
    .filter((path) => languageNameOf(path) === runner.language && folderHolds(step.folder, path))
    .map((path) => seenFrom(step.folder, path))
    .filter((path) => isRun(path) && /^[\w@][\w@+./-]*$/.test(path));
  if (files.length === 0) return undefined;
  const isCoverage = (word: string, at: number): boolean =>
    MEASURES_COVERAGE.test(word) || (given[at - 1] === "--cov" && !word.startsWith("-"));
  const flags = given.filter((word, at) => !isPlace(word, at) && !isCoverage(word, at));
  const start = called.replace(/\b(c8|nyc) (--?\S+ )*/, "").trim();
  return {
    ...step,
    command: [start, ...runner.narrowed(flags, { ...selection, files })].join(" "),
  };
}

/** The steps with each runner cut down to the selection. Undefined if no runner would run any of it. */
export function narrowed(
  steps: Step[],
  selection: Selection,
  isTest: (path: string) => boolean,
): Step[] | undefined {
  const kept = steps.flatMap((step) => {
    const runner = runnerOf(step);
    return runner ? (narrowedStep(step, runner, selection, isTest) ?? []) : step;
  });
  return kept.some(runnerOf) ? kept : undefined;
}
