// Follows the configured checks into the scripts and targets that they call.
import { posix } from "node:path";
import * as z from "zod";
import type { Fact } from "../../core/facts";
import { quoted, weakening } from "./weakening";

/** Something that a check runs. An empty text stands for a hook that is not there. */
type Step = { path: string; label: string; text: string };
type Files = Map<string, string>;

const MANIFEST = /(^|\/)package\.json$/;
const MAKEFILE = /(^|\/)((gnu)?makefile|justfile|[^/]+\.mk)$/i;
const LIKELY_SCRIPT =
  /(^|\/)(scripts?|bin|tools|hack|\.?ci)\/|\.(sh|bash|ps1)$|^[^/]*(test|check|lint|verify|build|run)[^/]*\.([cm]?[jt]s|py)$/i;
const SHELL_SCRIPT = /\.(sh|bash)$|(^|\/)[^/.]+$/;
const INTERPRETER =
  /^(\$NODE|node|tsx|ts-node|deno|bun|run|(ba|z)?sh|source|\.|exec|python[\d.]*|pwsh|ruby|perl)$/;
const PACKAGE_RUNNER = /^(npm|pnpm|yarn|bun|turbo|lerna|nx|run-[sp]|npm-run-all|concurrently)$/;
const ELSEWHERE =
  /(^|\s)(cd|-C|-r|-w|--(prefix|cwd|dir|filter|recursive|workspaces?)|workspaces?|turbo|lerna|nx)\b/;

const manifestSchema = z.object({ scripts: z.record(z.string(), z.string()) });

function scriptsIn(text: string): Map<string, string> {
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
  return names.map((name) => ({
    path,
    label: `the script "${name}"`,
    text: scripts.get(name) ?? "",
  }));
}

function makeSteps(words: string[], path: string, makefile: string): Step[] {
  if (!words.some((word) => /^(make|just|\$\(MAKE\))$/.test(word))) return [];
  const text = makefile.replaceAll(/\\\r?\n/g, " ").replaceAll(/^\s*#.*\n/gm, "");
  const rules = [...text.matchAll(/^([^\s:=.#][^:=\n]*)::?(?!=)(.*)((?:\n+[\t ].*)*)/gm)];
  const targetsOf = (rule?: RegExpMatchArray): string[] => rule?.[1]?.trim().split(/\s+/) ?? [];
  const goals = words.length === 1 ? targetsOf(rules[0]) : words;
  return goals.flatMap((goal) => {
    const own = rules.filter((rule) => targetsOf(rule).includes(goal));
    if (own.length === 0) return [];
    // What a target depends on is run as its recipe is, so it is written as a call.
    const needs = own.flatMap((rule) => rule[2]?.replace(/#.*/, "").match(/\S+/g) ?? []);
    const recipe = [...needs.map((need) => `make ${need}`), ...own.map((rule) => rule[3])].join(
      "\n",
    );
    return [
      { path, label: `the target "${goal}"`, text: recipe },
      ...variableSteps(recipe, path, text),
    ];
  });
}

function variableSteps(recipe: string, path: string, makefile: string): Step[] {
  const usedIn = (text: string): string[] =>
    [...text.matchAll(/\$[({](\w+)/g)].map(([, name]) => name ?? "");
  const settings = [...makefile.matchAll(/^(?:export |override )?(\w+) *[:?+!]*=(.*)/gm)];
  const names = new Set(usedIn(recipe));
  const steps: Step[] = [];
  for (const name of names) {
    const text = settings.flatMap(([, set, value]) => (set === name ? value : [])).join(" ");
    steps.push({ path, label: `the variable ${name}`, text });
    for (const used of usedIn(text)) names.add(used);
  }
  return steps;
}

function stepsCalledBy(text: string, folder: string, files: Files): Step[] {
  const isNear = (path: string): boolean => ELSEWHERE.test(text) || posix.dirname(path) === folder;
  return commandsIn(text).flatMap((words) => {
    const programs = programsOf(words);
    return [...files].flatMap(([path, content]) => {
      if (MANIFEST.test(path)) return isNear(path) ? packageSteps(words, path, content) : [];
      if (MAKEFILE.test(path))
        return isNear(path) || path.endsWith(".mk") ? makeSteps(words, path, content) : [];
      const isRun = programs.some((program) => `/${path}`.endsWith(`/${program}`));
      return isRun ? { path, label: "the script", text: content } : [];
    });
  });
}

function stepsOf(checks: string[], files: Files): Map<string, Step> {
  const steps = new Map<string, Step>();
  const queue = checks.flatMap((check) => stepsCalledBy(check, ".", files));
  for (const step of queue) {
    const key = `${step.path} ${step.label}`;
    if (steps.has(key)) continue;
    steps.set(key, step);
    const isFile = step.label === "the script";
    if (isFile && !SHELL_SCRIPT.test(step.path)) continue;
    queue.push(...stepsCalledBy(step.text, isFile ? "." : posix.dirname(step.path), files));
  }
  return steps;
}

const linesOf = (text: string): string[] =>
  text
    .split(/\n|&&/)
    .map((line) => line.trim().replaceAll(/\s+/g, " ").replaceAll("'", '"'))
    .filter((line) => line !== "" && !/^(#|\/\/)/.test(line));

/** A step that is added at the end, and must pass as well, can only make a check stricter. */
function isOnlyExtended(old: Step, now: string[]): boolean {
  const had = linesOf(old.text);
  if (!had.every((line, at) => line === now[at])) return false;
  const added = now.slice(had.length);
  const stopsAtFailure =
    /^the (script "|target)/.test(old.label) && !old.label.startsWith('the script "pre');
  return added.length === 0 || (stopsAtFailure && !added.some((line) => /[;&|]/.test(line)));
}

/** Whether a check could run this file. It is told by name, so that most changes need no reading. */
export function mayBeRunBy(checks: string[]): (path: string) => boolean {
  const named = new Set(checks.flatMap(commandsIn).flatMap(programsOf));
  const usual = [MANIFEST, MAKEFILE, LIKELY_SCRIPT];
  return (path) => checks.length > 0 && (named.has(path) || usual.some((it) => it.test(path)));
}

/** The files through which a check may reach those that changed. */
export function goBetweens(checks: string[]): string[] {
  const named = checks.flatMap(commandsIn).flatMap(programsOf);
  return ["package.json", "Makefile", "makefile", "GNUmakefile", "justfile", ...named];
}

export function editedChecks(checks: string[], before: Files, after: Files): Fact[] {
  const now = stepsOf(checks, after);
  const called = (step: Step): Step | undefined => now.get(`${step.path} ${step.label}`);
  return [...stepsOf(checks, before).values()].flatMap((old) => {
    const { path, label } = old;
    const step = called(old);
    const lines = linesOf(step?.text ?? "");
    if (before.get(path) === after.get(path) || isOnlyExtended(old, lines)) return [];
    const had = linesOf(old.text);
    const [lost, added] = [
      had.filter((it) => !lines.includes(it)),
      lines.filter((it) => !had.includes(it)),
    ];
    const how = [
      ...(lost.length > 0 ? [`drops ${quoted(lost.join("; "))}`] : []),
      ...(added.length > 0 ? [`adds ${quoted(added.join("; "))}`] : []),
    ];
    const subject = label === "the script" ? path : `${label} in ${path}`;
    const text = `Edits ${subject}, which a check runs: it ${how.join(" and ") || "changes the order"}.`;
    return weakening({ path, how: "check", identity: [label, lost, added], text });
  });
}
