// Git runs outside the sandbox, and so do the filters, drivers and helpers that its config names.
// These settings keep them from the project's files. None is ever skipped: git fails instead.
import { Refusal } from "../../core/refusal";
import { clip, oneLine } from "../../core/text";
import { type ConfigEntry, kindOf, type ProgramKind } from "./config";
import { judge, type Judgement, type ProgramContext } from "./judgement";

type Program = ConfigEntry & { kind: ProgramKind; judgement: Judgement; number: number };
export type Setting = [key: string, value: string];

export type Guard = {
  settings: Setting[];
  /** Undefined unless git's error shows that it needed a program which could not run. */
  refusalIn(stderr: string): Refusal | undefined;
};

/** A command that cannot exist, so that git's error says which program it wanted. */
const markOf = ({ number }: Program): string => `/dev/null/millwright-stopped-${number}`;
const MARK = /\/dev\/null\/millwright-stopped-(\d+)/;

const NEXT =
  "In your own git config, name one program that is installed outside the repository. Then retry.";

function refusalOf({ key, value, kind, judgement }: Program, stderr = ""): Refusal {
  // A credential helper's text may hold the password.
  const shown = kind === "credentialHelper" ? "a command" : `"${clip(oneLine(value), 200)}"`;
  const subject = `Your git config sets ${key} to ${shown}`;
  if (judgement.runs === "never")
    return new Refusal(`${subject}, ${judgement.why}. So it was not run.`, NEXT);
  const said = clip(oneLine(stderr.split(MARK)[0] ?? ""), 300);
  const because = `${subject}, which failed. It runs in an empty folder, away from files that agents can change.`;
  return new Refusal(`${because} ${said}`.trim(), NEXT);
}

/**
 * Git still finds the repository from there, but takes the empty folder for its worktree. It gets the main git
 * folder, since a filter may keep its key or its state there.
 */
const GO_ELSEWHERE = [
  'case "$GIT_DIR" in /*|?:*) ;; *) GIT_DIR="$PWD/${GIT_DIR:-.git}" ;; esac',
  '[ ! -f "$GIT_DIR/commondir" ] || GIT_DIR=$(cd "$GIT_DIR" && cd "$(cat commondir)" && pwd)',
  'export GIT_DIR GIT_WORK_TREE="$empty"',
  'cd "$empty" || exit',
  "unset OLDPWD",
].join("\n");

/** The shell and git both quote the whole command in their errors. */
const WRAPPER_TEXT = /empty=\$\(mktemp[^]*?\nexit \$code/g;

function inEmptyFolder(program: Program, before: string, after: string): string {
  return [
    'empty=$(mktemp -d "${TMPDIR:-/tmp}/mw-git-XXXXXX") || exit 255',
    `trap 'rm -rf "$empty"' EXIT`,
    before,
    `(${GO_ELSEWHERE}\n${program.value}\n)`,
    "code=$?",
    after,
    "exit $code",
  ].join("\n");
}

/** Undefined if it can stay as it is. */
function replacement(program: Program): string | undefined {
  const { kind, judgement } = program;
  if (judgement.runs === "never") return markOf(program);
  if (judgement.runs === "inPlace") return undefined;
  const printMark = `echo ${markOf(program)} >&2`;
  switch (kind) {
    case "filter":
      return inEmptyFolder(program, "", `[ $code = 0 ] || ${printMark}`);
    case "mergeDriver":
      // Git gives the three versions as files of the current folder. A low code means a conflict.
      return inEmptyFolder(
        program,
        `cp %O %A %B "$empty" || { ${printMark}; exit 255; }`,
        `cp "$empty"/%A %A && [ $code -lt 126 ] || { ${printMark}; exit 255; }`,
      );
    default:
      return undefined;
  }
}

const filterOf = ({ key }: ConfigEntry): string =>
  key.slice("filter.".length, key.lastIndexOf("."));

/** Git passes a file through unchanged when a filter fails, unless the filter is required. */
function filterSettings(name: string, programs: Program[], entries: ConfigEntry[]): Setting[] {
  const keyOf = (part: string): string => `filter.${name}.${part}`;
  const refused = programs.find(({ judgement }) => judgement.runs === "never");
  const required: Setting = [keyOf("required"), "true"];
  // Both ways, so that the task stops at its checkout, before any builder is paid.
  if (refused) {
    const hasProcess = programs.some(({ key }) => key === keyOf("process"));
    const parts = hasProcess ? ["process"] : ["clean", "smudge"];
    return [required, ...parts.map((part): Setting => [keyOf(part), markOf(refused)])];
  }
  const replaced = programs.flatMap(settingFor);
  if (entries.findLast(({ key }) => key === keyOf("required"))?.value === "true") return replaced;
  const missing = ["clean", "smudge"]
    .map(keyOf)
    .filter((key) => !programs.some((one) => one.key === key));
  return [required, ...replaced, ...missing.map((key): Setting => [key, "cat"])];
}

function settingFor(program: Program): Setting[] {
  const value = replacement(program);
  return value === undefined ? [] : [[program.key, value]];
}

/** Helpers add up, so to replace one the list is emptied and given again. */
function helperSettings(programs: Program[], entries: ConfigEntry[]): Setting[] {
  if (programs.flatMap(settingFor).length === 0) return [];
  const again = entries.flatMap(({ key, value }, number): Setting[] => {
    if (kindOf(key) !== "credentialHelper") return [];
    const program = programs.find((one) => one.number === number);
    return [[key, (program && replacement(program)) ?? value]];
  });
  return [["credential.helper", ""], ...again];
}

function programsIn(entries: ConfigEntry[], context: ProgramContext): Program[] {
  const latest = new Map(entries.map(({ key }, number) => [key, number]));
  return entries.flatMap((entry, number) => {
    const kind = kindOf(entry.key);
    if (!kind || entry.value === "") return [];
    if (kind !== "credentialHelper" && latest.get(entry.key) !== number) return [];
    return [{ ...entry, kind, number, judgement: judge(entry, kind, context) }];
  });
}

/** Disables hooks that the config defines, and the transport whose address is a command. */
function switchedOff(entries: ConfigEntry[], { project }: ProgramContext): Setting[] {
  return entries.flatMap(({ key, file }): Setting[] => {
    if (/^hook\..+\.command$/s.test(key)) return [[key.replace(/command$/, "enabled"), "false"]];
    const opensTransport = /^protocol\.(ext\.)?allow$/.test(key) && project.include(file);
    return opensTransport ? [["protocol.ext.allow", "never"]] : [];
  });
}

export function guardFor(entries: ConfigEntry[], context: ProgramContext): Guard {
  const programs = programsIn(entries, context);
  const ofKind = (...kinds: ProgramKind[]): Program[] =>
    programs.filter(({ kind }) => kinds.includes(kind));
  const filters = ofKind("filter");
  const named = (name: string): Program[] => filters.filter((one) => filterOf(one) === name);
  return {
    settings: [
      ...[...new Set(filters.map(filterOf))].flatMap((name) =>
        filterSettings(name, named(name), entries),
      ),
      ...helperSettings(ofKind("credentialHelper"), entries),
      ...ofKind("mergeDriver", "command", "path").flatMap(settingFor),
      ...switchedOff(entries, context),
    ],
    refusalIn(output) {
      const stderr = output.replaceAll(WRAPPER_TEXT, "sh");
      const wanted = programs.find(({ number }) => String(number) === MARK.exec(stderr)?.[1]);
      return wanted && refusalOf(wanted, stderr);
    },
  };
}
