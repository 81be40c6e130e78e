// Splits a project's shell text into commands, and reads the project's own scripts that it calls.
import { posix } from "node:path";
import { type Checkout, namesCheck } from "../core/toolchains/toolchain";

export type Place = {
  /** The file that names it. */
  source: string;
  folder: string;
  /** Why it cannot be a check as it stands. Completes "Left out, as …". */
  unfit?: string;
  /** As they are written, so a value may refer to others. */
  variables?: Record<string, string>;
};

export type ProjectCommand = Place & { command: string };

export const CONDITIONAL = "it runs only under a condition";
export const NEEDS_SHELL = "it uses variables or a pipe";

const MAX_SCRIPT_DEPTH = 3;

/** These prepare a machine or report on a run, whatever their arguments are called. */
const PLUMBING =
  /^(if|for|while|case|sudo|echo|printf|export|set|mkdir|cp|mv|rm|cat|git|gh|curl|test|rustup|docker|brew|apt\S*|actions\/\S+)( |$)|^\w+ (ci|i)\b/;
const INSTALLS = /\b(install|add|sync|upload|setup)\b/;
const CHECKERS =
  /\b(tox|nox|jest|mocha|ava|cypress|mvnw?|gradlew?|clippy|fmt|mypy|ruff|pre-commit|prek|e2e)\b/;

export function looksLikeCheck({ command }: ProjectCommand): boolean {
  const words = command.split(" ").filter((word) => !word.startsWith("-"));
  // After a word such as "test", the rest only says what is tested.
  const at = words.findIndex((word) => CHECKERS.test(word) || namesCheck(word));
  return at >= 0 && !PLUMBING.test(command) && !INSTALLS.test(words.slice(0, at + 1).join(" "));
}

/** An address could lead to a server of the operator's. A service sets its own. */
const NAMES_A_SERVER = /HOST|PORT(_|$)|URL|URI|DSN|ADDR|SERVER|SOCKET|PROXY|ENDPOINT|BROKER|CONN/i;
/** These could leave tests out, or let them pass whatever they find. */
const NARROWS =
  /SKIP|DISABLE|IGNORE|EXCLUDE|UPDATE|SNAPSHOT|BLESS|OVERWRITE|FILTER|ONLY|SHARD|SHORT|QUICK|FAST(_|$)|SMOKE|MATCH|GREP|SUITE|OPTS|OPTIONS|FLAGS|ARGS|(^|_)NO_(?!COLOR)|^GO(OS|ARCH)$/i;
const NAMES_THE_MACHINE = /^(PATH|HOME|GITHUB_\w+)$/;

/** Whether a check is as strict with it, and as much on its own. */
export function isPlainVariable([name, value]: [string, string]): boolean {
  const isPlainName = ![NAMES_A_SERVER, NARROWS, NAMES_THE_MACHINE].some((one) => one.test(name));
  const isPlainValue = !/^$|[$`\n]|:\/\/|localhost|\d\.\d+\.\d+\.\d|\w:\d{2,5}$/.test(value);
  return /^[A-Z_]\w*$/i.test(name) && isPlainName && isPlainValue;
}

/** Splits off the plain variables that a command opens with, as in `CI=true npm test`. */
export function afterVariables(command: string): { lead: string; rest: string } {
  const [lead = ""] = /^(\w+=[\w.,/-]+ )+/.exec(command) ?? [];
  const isPlain = Object.entries(assignmentsIn(lead)).every(isPlainVariable);
  return isPlain ? { lead, rest: command.slice(lead.length) } : { lead: "", rest: command };
}

/** Those that a line opens with. */
function assignmentsIn(line: string): Record<string, string> {
  const found = line.replace(/^export /, "").matchAll(/(\w+)=(?:"([^"]*)"|'([^']*)'|(\S*)) ?/gy);
  return Object.fromEntries([...found].map(([, name, ...forms]) => [name, forms.join("")]));
}

/** Each command of a script, in the folder that its `cd` lines lead to. */
export function commandsIn(script: string, place: Place): ProjectCommand[] {
  const lines = script
    .replaceAll("\\\n", " ")
    .replaceAll(/^\s*\((cd [^()\n]+)\)\s*$/gm, "pushd .\n$1\npopd")
    .split(/\n|&&/)
    .map((line) => line.replace(/(^|\s)#.*/, "").replaceAll(/\s+/g, " "))
    .flatMap((line) => line.trim() || []);
  const branches = lines.some((line) => /^(if|for|while|case) /.test(line));
  let { folder, variables: exported } = place;
  const pushed: string[] = [];
  return lines.flatMap((command) => {
    const [, move, target = ""] = /^(cd|pushd|popd)(?: (.+))?$/.exec(command) ?? [];
    if (move === "pushd") pushed.push(folder);
    const back = move === "popd" ? pushed.pop() : undefined;
    folder = back ?? posix.join(folder, target.replaceAll('"', ""));
    const variables = { ...exported, ...assignmentsIn(command) };
    if (command.startsWith("export ")) exported = variables;
    const needsShell = /[$`|;<>&]/.test(command) ? NEEDS_SHELL : undefined;
    const unfit = place.unfit ?? (branches ? CONDITIONAL : needsShell);
    const here = posix.join(folder, ".").replace(/\/$/, "");
    return move ? [] : { command, source: place.source, folder: here, unfit, variables };
  });
}

/** A build tool's wrapper, such as `./mvnw`, lies at the top and has no extension. */
const CALLS_SCRIPT = /^(?:(?:uv|poetry) run )?(?:(?:ba)?sh (?:-\w+ )*)?([\w./-]+)( .+)?$/;
const IS_SCRIPT = /\.(ba)?sh$|\//;

/** The commands of the script that it calls. It stands for itself if none of them looks like a check. */
export function withScriptOpened(
  checkout: Checkout,
  call: ProjectCommand,
  depth = 1,
): ProjectCommand[] {
  const [, path, given] = CALLS_SCRIPT.exec(call.command) ?? [];
  const source = posix.join(call.folder, path ?? "");
  if (!path || depth > MAX_SCRIPT_DEPTH || source.startsWith("..") || !IS_SCRIPT.test(source))
    return [call];
  const text = checkout.read(source);
  if (!source.endsWith("sh") && !/^#!.*sh\b/.test(text)) return [call];
  const script = text
    .replaceAll(/\$\(dirname "?\$0"?\)/g, () => posix.dirname(path))
    .replaceAll(' "$@"', (passed) => (given ? passed : ""));
  const inside = commandsIn(script, { ...call, source }).flatMap((one) =>
    withScriptOpened(checkout, one, depth + 1),
  );
  return inside.some(looksLikeCheck) ? inside : [call];
}
