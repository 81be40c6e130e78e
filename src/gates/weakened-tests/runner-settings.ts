// The settings of test runners that decide which tests run, and what counts as a pass.
import type { Fact } from "../../core/facts";
import { quoted, weakening } from "./weakening";

/** Which way a setting's value must move to let more through. */
type Keys = { shrinks?: string; grows?: string; changes?: string };

const JAVASCRIPT: Keys = {
  shrinks: "include|spec|specs|roots|projects|testMatch|testRegex|testDir|dir|extension|files",
  grows:
    "exclude|ignore|testIgnore|testPathIgnorePatterns|modulePathIgnorePatterns|coveragePathIgnorePatterns",
  changes:
    "passWithNoTests|testNamePattern|f?grep|grepInvert|invert|retry|retries|thresholds|coverageThreshold|lines|branches|functions|statements|check-coverage|forbid-?[oO]nly|allowOnly|dangerouslyIgnoreUnhandledErrors|testRunner|runner|testResultsProcessor|dry-?[rR]un",
};

const PYTHON: Keys = {
  shrinks: "testpaths|python_files|python_classes|python_functions",
  grows: "norecursedirs|omit|collect_ignore|collect_ignore_glob",
  changes: "addopts|fail_under|xfail_strict|commands|ignore_outcome|ignore_errors",
};

const RUNNERS: { files: RegExp; section?: RegExp; keys: Keys }[] = [
  {
    files:
      /(^|\/)((jest|vitest|playwright|ava|cypress|karma)\.(config|conf|workspace)\b[^/]*|\.(mocharc|nycrc|c8rc)[^/]*)$/,
    keys: JAVASCRIPT,
  },
  { files: /(^|\/)vite\.config\.\w+$/, section: /\btest(?=: *\{)/g, keys: JAVASCRIPT },
  {
    files: /(^|\/)package\.json$/,
    section: /"(jest|mocha|ava|nyc|c8)"(?=: *\{)/g,
    keys: JAVASCRIPT,
  },
  { files: /(^|\/)(pytest\.(ini|toml)|tox\.ini|\.coveragerc|conftest\.py)$/, keys: PYTHON },
  {
    files: /(^|\/)(pyproject\.toml|setup\.cfg)$/,
    section: /^\[(tool[.:])?(pytest|coverage).*(\n(?!\[).*)*/gm,
    keys: PYTHON,
  },
  {
    files: /(^|\/)Cargo\.toml$/,
    keys: { grows: "autotests|doctest|test|harness", changes: "default-members" },
  },
  { files: /(^|\/)(\.npmrc|\.cargo\/config\.toml)$/, keys: { changes: "script-shell|runner" } },
];

/** With these, a conftest.py can drop tests or rewrite their results. */
const HOOK =
  /^def (pytest_(?:collection_modifyitems|ignore_collect|runtest_\w+|pyfunc_call|sessionfinish)).*(?:\n(?!\S).*|\n\).*)*/gm;

export const isRunnerConfig = (path: string): boolean =>
  RUNNERS.some(({ files }) => files.test(path));

/** A value ends with its brackets, at a comma, or where a line is indented no further than its key. */
function valueAt(text: string, start: number): string {
  const indentAt = (at: number): number =>
    /^[ \t]*(- )?/.exec(text.slice(at, at + 200))?.[0].length ?? 0;
  const own = indentAt(text.lastIndexOf("\n", start - 1) + 1);
  let depth = 0;
  for (const { 0: sign, index } of text
    .slice(start)
    .matchAll(/"[^"\n]*"|'[^'\n]*'|[()[\]{},\n]/g)) {
    depth += Number("([{".includes(sign)) - Number(")]}".includes(sign));
    const endsLine = sign === "\n" && indentAt(start + index + 1) <= own;
    if (depth < 0 || (depth === 0 && (sign === "," || endsLine)))
      return text.slice(start, start + index);
  }
  return text.slice(start);
}

/** Each key's words, from all the places that set it. */
function settingsIn(text: string, keys: string): Map<string, string[]> {
  const settings = new Map<string, string[]>();
  const pattern = new RegExp(
    String.raw`(?<![\w.-])(${keys})["']? *(:|\+?=|\.append|\.extend)`,
    "g",
  );
  for (const { 0: head, 1: key = "", index } of text.matchAll(pattern)) {
    const words = valueAt(text, index + head.length).match(/[^\s"'`,[\]{}():]+/g) ?? [];
    settings.set(key, [...(settings.get(key) ?? []), ...words]);
  }
  return settings;
}

function sectionsOf(source: string, section: RegExp | undefined): string {
  const text = source.replaceAll("\r", "").replaceAll(/(^|[ \t])(#|\/\/) .*/gm, "");
  if (section === undefined) return text;
  const found = [...text.matchAll(section)];
  return found.map(({ 0: head, index }) => head + valueAt(text, index + head.length)).join("\n");
}

function hooksIn(text: string): Map<string, string[]> {
  return new Map(
    [...text.matchAll(HOOK)].map(([body, name = ""]) => [name, body.match(/\w+/g) ?? []]),
  );
}

/** `before` is empty for a file that the change adds. */
export function loosenedSettings(path: string, before: string, after: string): Fact[] {
  const runner = RUNNERS.find(({ files }) => files.test(path));
  if (runner === undefined) return [];
  const texts = [before, after].map((text) => sectionsOf(text, runner.section));
  const compared = [
    ...Object.entries(runner.keys).map(([way, keys]) => ({
      way,
      sides: texts.map((text) => settingsIn(text, keys)),
    })),
    { way: "changes", sides: texts.map(hooksIn) },
  ];
  return compared.flatMap(({ way, sides: [old, now] }) =>
    [...new Set([...(old?.keys() ?? []), ...(now?.keys() ?? [])])].flatMap((key) => {
      const [had = [], has = []] = [old?.get(key), now?.get(key)];
      const lost = had.filter((word) => !has.includes(word));
      const added = has.filter((word) => !had.includes(word));
      // A list of what to run narrows the runner's default as soon as it is there.
      const narrows = way === "shrinks" && had.length === 0 ? added : lost;
      const moves = { shrinks: narrows, grows: added, changes: [...lost, ...added] }[way] ?? [];
      if (moves.length === 0) return [];
      const [from, to] = [had, has].map((words) =>
        words.length > 0 ? quoted(words.join(" ")) : "nothing",
      );
      const text = `Changes the test setting ${key} in ${path} from ${from} to ${to}.`;
      return weakening({ path, how: "check", identity: [key, lost, added], text });
    }),
  );
}
