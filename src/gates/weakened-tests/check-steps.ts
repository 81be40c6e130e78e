// Follows the configured checks into the scripts and targets that they call.
import { posix } from "node:path";
import * as z from "zod";

/** Something that a check runs. An empty text stands for a hook that is not there. */
export type Step = {
  path: string;
  kind: "script" | "target" | "variable" | "file";
  name: string;
  text: string;
};
type Files = Map<string, string>;

const MANIFEST = /(^|\/)package\.json$/;
const MAKEFILE = /(^|\/)((gnu)?makefile|justfile|[^/]+\.mk)$/i;
const LIKELY_SCRIPT =
  /(^|\/)(scripts?|bin|tools|hack|\.?ci)\/|\.(sh|bash|ps1)$|^(?!test_|.*\.test\.)[^/]*(test|check|lint|verify|build|run)[^/]*\.([cm]?[jt]s|py)$/i;
export const SHELL_SCRIPT = /\.(sh|bash)$|(^|\/)[^/.]+$/;
const INTERPRETER =
  /^(\$NODE|node|tsx|ts-node|deno|bun|run|(ba|z)?sh|source|\.|exec|python[\d.]*|pwsh|ruby|perl)$/;
const PACKAGE_RUNNER = /^(npm|pnpm|yarn|bun|turbo|lerna|nx|run-[sp]|npm-run-all|concurrently)$/;
const ELSEWHERE =
  /(^|\s)(cd|-C|-r|-w|--(prefix|cwd|dir|filter|recursive|workspaces?)|workspaces?|turbo|lerna|nx)\b/;

const OF_OUTPUT =
  /^-(v+|q+|r[aAfEsxXpP]+)$|^--(verbose|quiet|silent|(no-)?colou?r|tb|durations|showlocals|(test-)?reporter|cov-report)(=|$)/;
const OF_MANNER =
  /^--?(serial|runInBand|parallel|maxWorkers|jobs|(test-?)?timeout|import-mode)(=|$)/i;

/** False for a flag that only says how tests are printed or scheduled. */
export const affectsTheResult = (word: string): boolean =>
  !OF_OUTPUT.test(word) && !OF_MANNER.test(word);

const manifestSchema = z.object({ scripts: z.record(z.string(), z.string()) });

export function scriptsIn(text: string): Map<string, string> {
  try {
    return new Map(Object.entries(manifestSchema.parse(JSON.parse(text)).scripts));
  } catch {
    return new Map();
  }
}

/** Each simple command, as its words. */
function commandsIn(text: string): string[][] {
  const parts = text.split(/[\n;&|]+/).map((part) => part.match(/\$\(\w+\)|[^\s"'()]+/g) ?? []);
  return parts.map((words) =>
    words.filter((word) => !/^\w+=/.test(word)).map((word) => word.replace(/^[@-]?\.\/|^@/, "")),
  );
}

/** The files that a command runs, as against those that it is only given. */
function programsOf(words: string[]): string[] {
  const plain = words.filter((word) => !word.startsWith("-"));
  const interpreter = plain.findIndex((word) => INTERPRETER.test(posix.basename(word)));
  const script = plain.slice(interpreter + 1).find((word) => /[./]/.test(word));
  return [...plain.slice(0, 1), ...(interpreter === -1 || script === undefined ? [] : [script])];
}

function packageSteps(words: string[], path: string, manifest: string): Step[] {
  if (!words.some((word) => PACKAGE_RUNNER.test(word))) return [];
  const scripts = scriptsIn(manifest);
  const isCalled = (name: string): boolean =>
    words.some(
      (word) => word === name || (word.endsWith("*") && name.startsWith(word.replace(/\*+$/, ""))),
    );
  const names = [...scripts.keys()]
    .filter(isCalled)
    .flatMap((name) => [name, `pre${name}`, `post${name}`]);
  return names.map((name) => ({ path, kind: "script", name, text: scripts.get(name) ?? "" }));
}

function makeSteps(words: string[], path: string, makefile: string): Step[] {
  if (!words.some((word) => /^(make|just|\$\(MAKE\))$/.test(word))) return [];
  const text = makefile.replaceAll(/\\\n/g, " ").replaceAll(/^\s*#.*\n/gm, "");
  const rules = [...text.matchAll(/^([^\s:=.#][^:=\n]*)::?(?!=)(.*)((?:\n+[\t ].*)*)/gm)];
  const targetsOf = (rule?: RegExpMatchArray): string[] => rule?.[1]?.trim().split(/\s+/) ?? [];
  const goals = words.length === 1 ? targetsOf(rules[0]) : words;
  return goals.flatMap((goal) => {
    const own = rules.filter((rule) => targetsOf(rule).includes(goal));
    if (own.length === 0) return [];
    // A target's prerequisites run as its recipe does, so they are treated as calls.
    const needs = own.flatMap((rule) => rule[2]?.replace(/#.*/, "").match(/\S+/g) ?? []);
    const setupDigest = [
      ...needs.map((need) => `make ${need}`),
      ...own.map((rule) => rule[3]),
    ].join("\n");
    return [
      { path, kind: "target", name: goal, text: setupDigest },
      ...variableSteps(setupDigest, path, text),
    ];
  });
}

function variableSteps(setupDigest: string, path: string, makefile: string): Step[] {
  const usedIn = (text: string): string[] =>
    [...text.matchAll(/\$[({](\w+)/g)].map(([, name]) => name ?? "");
  const settings = [...makefile.matchAll(/^(?:export |override )?(\w+) *[:?+!]*=(.*)/gm)];
  const names = new Set(usedIn(setupDigest));
  const steps: Step[] = [];
  for (const name of names) {
    const text = settings.flatMap(([, set, value]) => (set === name ? value : [])).join(" ");
    steps.push({ path, kind: "variable", name, text });
    for (const used of usedIn(text)) names.add(used);
  }
  return steps;
}

function toxSteps(words: string[], path: string, config: string): Step[] {
  if (!words.includes("tox")) return [];
  const text = config.match(/^commands *=.*(\n[ \t].*)*/gm)?.join("\n") ?? "";
  return [{ path, kind: "variable", name: "commands", text }];
}

function stepsCalledBy(text: string, folder: string, files: Files): Step[] {
  const isNear = (path: string): boolean => ELSEWHERE.test(text) || posix.dirname(path) === folder;
  return commandsIn(text).flatMap((words) => {
    const programs = programsOf(words);
    return [...files].flatMap(([path, content]) => {
      if (MANIFEST.test(path)) return isNear(path) ? packageSteps(words, path, content) : [];
      if (path === "tox.ini") return toxSteps(words, path, content);
      if (MAKEFILE.test(path))
        return isNear(path) || path.endsWith(".mk") ? makeSteps(words, path, content) : [];
      const isRun = programs.some((program) => `/${path}`.endsWith(`/${program}`));
      return isRun ? { path, kind: "file", name: path, text: content } : [];
    });
  });
}

export function stepsOf(checks: string[], files: Files): Map<string, Step> {
  const steps = new Map<string, Step>();
  const queue = checks.flatMap((check) => stepsCalledBy(check, ".", files));
  for (const step of queue) {
    const key = `${step.path} ${step.kind} ${step.name}`;
    if (steps.has(key)) continue;
    steps.set(key, step);
    const isFile = step.kind === "file";
    if (isFile && !SHELL_SCRIPT.test(step.path)) continue;
    queue.push(...stepsCalledBy(step.text, isFile ? "." : posix.dirname(step.path), files));
  }
  return steps;
}

/** Whether a check could run this file. It is told by name, so that most changes need no reading. */
export function mayBeRunBy(checks: string[]): (path: string) => boolean {
  const named = new Set(checks.flatMap(commandsIn).flatMap(programsOf));
  const usual = [MANIFEST, MAKEFILE, LIKELY_SCRIPT];
  return (path) => checks.length > 0 && (named.has(path) || usual.some((it) => it.test(path)));
}

/** The files through which a check may reach those that changed. */
export function intermediateFiles(checks: string[]): string[] {
  const named = checks.flatMap(commandsIn).flatMap(programsOf);
  return ["package.json", "Makefile", "makefile", "GNUmakefile", "justfile", ...named];
}
