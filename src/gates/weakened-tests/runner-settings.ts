// The settings of test runners that decide which tests run, and what counts as a pass.
import { posix } from "node:path";
import type { Fact } from "../../core/decisions/facts";
import { grouped } from "../../core/grouping";
import { affectsTheResult } from "./check-steps";
import { quoted, type Sides, weakening } from "./weakening";

/** Which way a setting's value must move to let more through. */
type Keys = { shrinks?: string; grows?: string; changes?: string };
type Runner = { files: RegExp; section?: RegExp; keys: Keys };
type Setting = { key: string; path: string; direction: keyof Keys; words: string[] };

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
  changes: "addopts|fail_under|xfail_strict|ignore_outcome|ignore_errors",
};

const WIDE_BY_DEFAULT = /^(include|files|roots|dir|testDir|testpaths)$/;

const RUNNERS: Runner[] = [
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
    section: /^\[(lib|package|workspace|\[test\])\].*(\n(?!\[).*)*/gm,
    keys: { grows: "autotests|doctest|test|harness", changes: "default-members" },
  },
  { files: /(^|\/)(\.npmrc|\.cargo\/config\.toml)$/, keys: { changes: "script-shell|runner" } },
];

/** With these, a conftest.py can drop tests or rewrite their results. */
const HOOK =
  /^def (pytest_(?:collection_modifyitems|ignore_collect|runtest_\w+|pyfunc_call|sessionfinish)).*(?:\n(?!\S).*|\n\).*)*/gm;

const runnerOf = (path: string): Runner | undefined =>
  RUNNERS.find(({ files }) => files.test(path));

export const isRunnerConfig = (path: string): boolean => runnerOf(path) !== undefined;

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
    // A project may be written out in place, and its own keys are found by themselves.
    const value = valueAt(text, index + head.length);
    const words =
      (key === "projects" ? value.replace(/\{\s[^]*\}/, "") : value).match(/[^\s"'`,[\]{}():]+/g) ??
      [];
    settings.set(key, [...(settings.get(key) ?? []), ...words.filter(affectsTheResult)]);
  }
  return settings;
}

function sectionsOf(source: string, section: RegExp | undefined): string {
  const text = source.replaceAll(/(^|[ \t])(#|\/\/) .*/gm, "");
  if (section === undefined) return text;
  const found = [...text.matchAll(section)];
  return found.map(({ 0: head, index }) => head + valueAt(text, index + head.length)).join("\n");
}

function hooksIn(text: string): Map<string, string[]> {
  return new Map(
    [...text.matchAll(HOOK)].map(([body, name = ""]) => [name, body.match(/\w+/g) ?? []]),
  );
}

/** For each key, the words that it has in any of `paths`. */
function settingsOf(paths: string[], texts: Map<string, string>): Map<string, Setting> {
  const settings = new Map<string, Setting>();
  for (const path of paths) {
    const runner = runnerOf(path);
    const text = sectionsOf(texts.get(path) ?? "", runner?.section);
    const directions = Object.entries(runner?.keys ?? {}) as [keyof Keys, string][];
    const found = directions.map(([direction, keys]) => ({
      direction,
      values: settingsIn(text, keys),
    }));
    for (const { direction, values } of [
      ...found,
      { direction: "changes" as const, values: hooksIn(text) },
    ]) {
      for (const [key, words] of values)
        settings.set(key, {
          key,
          path,
          direction,
          words: [...(settings.get(key)?.words ?? []), ...words],
        });
    }
  }
  return settings;
}

function loosening({ key, path, direction }: Setting, had: string[], has: string[]): Fact[] {
  const lost = had.filter((word) => !has.includes(word));
  const added = has.filter((word) => !had.includes(word));
  // A list of what to run narrows the runner's default as soon as it is there.
  const narrowed = had.length === 0 ? added : lost;
  // Without the list, the default finds tests everywhere.
  const shrinks = has.length === 0 && WIDE_BY_DEFAULT.test(key) ? [] : narrowed;
  if ({ shrinks, grows: added, changes: [...lost, ...added] }[direction].length === 0) return [];
  const [from, to] = [had, has].map((words) =>
    words.length > 0 ? quoted(words.join(" ")) : "nothing",
  );
  const text = `Changes the test setting ${key} in ${path} from ${from} to ${to}.`;
  return [weakening({ path, how: "check", identity: [key, lost, added], text })];
}

/** The files of one folder are taken together, so that a setting may move from one to another. */
export function loosenedSettings(paths: string[], { before, after }: Sides): Fact[] {
  return [...grouped(paths, (path) => posix.dirname(path)).values()].flatMap((neighbours) => {
    const [old, now] = [settingsOf(neighbours, before), settingsOf(neighbours, after)];
    return [...new Map([...old, ...now])].flatMap(([key, setting]) =>
      loosening(setting, old.get(key)?.words ?? [], now.get(key)?.words ?? []),
    );
  });
}
