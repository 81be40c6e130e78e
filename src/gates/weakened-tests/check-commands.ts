// Edits to what the configured checks run.
import type { Fact } from "../../core/decisions/facts";
import { affectsTheResult, SHELL_SCRIPT, type Step, stepsOf } from "./check-steps";
import { quoted, type Sides, weakening } from "./weakening";

const LINTER_WITH_PATHS =
  /^(prettier|eslint|oxlint|biome|ruff|black|flake8|mypy)( (?!--(ignore|exclude))[\w./=-]+)* \w[\w./-]*$/;
const CHOOSES_ITS_ENDING = /exit(Code)?\W*0|\btrap\b|process\.on\b/;

const linesOf = (text: string): string[] =>
  text
    .split(/\n|&&/)
    .map((line) => line.replaceAll("'", '"').trim().split(/\s+/).filter(affectsTheResult).join(" "))
    .filter((line) => line !== "" && !/^(#|\/\/)/.test(line));

/** Whether the step only gains lines at its end, which must pass too and cannot hide a failure. */
function onlyAddToIt({ kind, name, text }: Step, now: string, added: string[]): boolean {
  // A package's script goes on to its next line after a failure.
  if (kind === "script" && now.includes("\n")) return false;
  if (kind === "variable" || (kind === "script" && text === "" && name.startsWith("pre")))
    return false;
  if (kind !== "file") return !added.some((line) => /[;&|]/.test(line));
  const stopsAtFailure = !SHELL_SCRIPT.test(name) || /^(set|#!\S+) -\w*e/m.test(text);
  return stopsAtFailure && !added.some((line) => CHOOSES_ITS_ENDING.test(line));
}

/** A linter that is given more folders. To a test runner, a further word may be a filter. */
function isWiderLint(had: string, has = ""): boolean {
  const more = has.startsWith(`${had} `) ? has.slice(had.length) : "";
  return LINTER_WITH_PATHS.test(had) && /^( \w[\w./-]*)+$/.test(more);
}

/** A list of folders to test that only grows. */
function isWidened({ kind, name, text }: Step, now: string): boolean {
  const [had = [], has = []] = [text, now].map((list) => list.trim().split(/\s+/));
  const isOfPaths =
    has.every((word) => /^\.[\w./-]*$/.test(word)) && !/skip|exclu|ignor|omit/i.test(name);
  return kind === "variable" && isOfPaths && had.every((word) => has.includes(word));
}

function editOf(old: Step, text: string): Fact[] {
  const { path, kind, name } = old;
  const [had, has] = [linesOf(old.text), linesOf(text)];
  if (isWidened(old, text)) return [];
  const startsAlike = had.every((line, at) => line === has[at] || isWiderLint(line, has[at]));
  if (startsAlike && (had.length === has.length || onlyAddToIt(old, text, has.slice(had.length))))
    return [];

  const lost = had.filter((line) => !has.includes(line));
  const added = has.filter((line) => !had.includes(line));
  const edits = Object.entries({ drops: lost, adds: added })
    .filter(([, lines]) => lines.length > 0)
    .map(([verb, lines]) => `${verb} ${quoted(lines.join("; "))}`);
  const subject = kind === "file" ? path : `the ${kind} "${name}" in ${path}`;
  const said = `Edits ${subject}, which a check runs: it ${edits.join(" and ") || "changes the order"}.`;
  return [weakening({ path, how: "check", identity: [kind, name, lost, added], text: said })];
}

export function editedChecks(checks: string[], { before, after }: Sides): Fact[] {
  const now = stepsOf(checks, after);
  const changed = [...stepsOf(checks, before)].filter(
    ([, { path }]) => before.get(path) !== after.get(path),
  );
  const edits = (steps: [string, Step][]): Fact[] =>
    steps.flatMap(([key, old]) => editOf(old, now.get(key)?.text ?? ""));
  const ofStillCalled = edits(changed.filter(([key]) => now.has(key)));
  // A step that is no longer called shows as an edit of its caller, unless it was simply deleted.
  return ofStillCalled.length > 0 ? ofStillCalled : edits(changed);
}
