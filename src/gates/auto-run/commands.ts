// Reads commands for the files that they run and the package scripts that they call. Nothing is run.
import { texts } from "../../code/tables";
import { nameOf } from "../../core/paths";

export type Named = {
  /** As written, so relative to some folder, and perhaps to no file at all. */
  files: string[];
  /** Names of package scripts. One that ends in "*" stands for all that start so. */
  scripts: string[];
  /** The scripts may be those of any package. */
  isAnyPackage: boolean;
};

/** Limits, because an agent writes these texts and the work is quadratic in each. */
const MAX_WORDS = 100;
const MAX_FOLDERS = 20;

const PREFIX =
  /^(\w+=.*|if|then|else|elif|do|while|!|\{|exec|env|cross-env(-shell)?|sudo|time|command|nohup|npx|-.*)$/;
const INTERPRETER =
  /^(node|tsx|ts-node|jiti|esno|zx|deno|(ba|z|da|k)?sh|source(_env\w*)?|python[\d.]*|pwsh|powershell|ruby|perl|php)$/;
const LOADS_A_FILE = /^(-r|--require|--import|--(experimental-)?loader)$/;
const PACKAGE_RUNNER = /^(npm|pnpm|yarn|bun|composer|run-[sp]|npm-run-all2?|concurrently|--run)$/;
const ANY_PACKAGE =
  /^(turbo|lerna|nx|-[rwCF]|-ws|--(prefix|cwd|dir|filter|recursive|workspaces?)|workspaces?)$/;
const DATA_FILE = /\.(json[c5]?|ya?ml|toml|md|txt|lock|xml|html|css|svg|png|log)$/i;

/** Programs that run a file without being given its name. */
const IMPLIED: [command: RegExp, files: string[]][] = [
  [/^g?make\b/, ["Makefile", "GNUmakefile"]],
  [/^just\b/, ["justfile", ".justfile"]],
  [/^task\b/, ["Taskfile.yml", "Taskfile.yaml"]],
  [/^use flake\b/, ["flake.nix"]],
  [/^use nix\b/, ["shell.nix", "default.nix"]],
  [/^dotenv\w*$/, [".env"]],
];

/** What stands before a path to say "this folder" or "the project", as in `"$(dirname "$0")/x"`. */
const FOLDER_VARIABLE = /["']?(\$\([^()\n]*\)|\$\{[^{}\n]*\}|\$\w+|\{\{[^{}\n]*\}\})["']?\//g;

function commandsIn(text: string): string[][] {
  const plain = text
    .replaceAll(/\\\r?\n|^[ \t]*#.*/gm, " ")
    .replaceAll(FOLDER_VARIABLE, " ./")
    .replaceAll(/(\s-[\w-]+)=/g, "$1 ");
  return plain.split(/[\n;&|`]|\$\(/).flatMap((command) => {
    const words = (command.match(/[^\s"'(),[\]]+/g) ?? []).map((word) => word.replace(/^@/, ""));
    const start = words.findIndex((word) => !PREFIX.test(word));
    return start < 0 || /^(echo|printf)$/.test(words[start] ?? "")
      ? []
      : [words.slice(start, start + MAX_WORDS)];
  });
}

const isPath = (word: string): boolean => /[./]/.test(word);

/** An interpreter's arguments up to its script. Those after it are only handed to the script. */
function scriptsAfter(words: string[]): string[] {
  const module = words[words.indexOf("-m") + 1];
  if (words.includes("-m") && module) return [module.replaceAll(".", "/")];
  const last = words.findIndex(
    (word, at) => isPath(word) && !LOADS_A_FILE.test(words[at - 1] ?? ""),
  );
  return (last < 0 ? words : words.slice(0, last + 1)).filter((word) => !word.startsWith("-"));
}

function filesRunBy(words: string[]): string[] {
  const [program = "", ...rest] = words;
  const interpreted = words.flatMap((word, at) => {
    const isInterpreter = INTERPRETER.test(nameOf(word)) || (word === "." && at === 0);
    // Bun also starts the programs of packages, and their arguments are not scripts.
    if (word === "bun")
      return words
        .slice(at + 1)
        .filter((one) => !one.startsWith("-"))
        .slice(0, 1)
        .filter(isPath);
    if (isInterpreter) return scriptsAfter(words.slice(at + 1));
    return word === "run" || word === "exec" ? words.slice(at + 1, at + 2).filter(isPath) : [];
  });
  return [
    ...(isPath(program) && !DATA_FILE.test(program) ? [program] : []),
    ...interpreted,
    ...(program.startsWith("dotenv") ? rest : []),
    ...IMPLIED.flatMap(([command, files]) => (command.test(words.join(" ")) ? files : [])),
  ];
}

function scriptsCalledBy(words: string[]): string[] {
  const runner = words.findIndex(
    (word) => PACKAGE_RUNNER.test(word) || /^(turbo|lerna|nx)$/.test(word),
  );
  if (runner < 0) return [];
  const end = words.indexOf("--", runner);
  const given = words.slice(runner + 1, end < 0 ? undefined : end);
  return given.map((word) => (word === "t" ? "test" : word.replace(/^npm:/, "")));
}

export function namedBy(text: string): Named {
  const commands = commandsIn(text);
  const folders = commands.flatMap(([program, folder]) => (program === "cd" && folder) || []);
  const files = [...new Set(commands.flatMap(filesRunBy))];
  const moved = [...new Set(folders)]
    .slice(0, MAX_FOLDERS)
    .flatMap((folder) => files.map((file) => `${folder}/${file}`));
  return {
    files: [...files, ...moved],
    // Composer calls one of its scripts as "@name".
    scripts: [...commands.flatMap(scriptsCalledBy), ...(text.match(/(?<=^@)[\w:-]+/gm) ?? [])],
    isAnyPackage: folders.length > 0 || commands.flat().some((word) => ANY_PACKAGE.test(word)),
  };
}

const NO_COMMAND = /^(name|label|description|permissions|files|exclude|glob|inputs|outputs)$/;

/** Every string of a settings file that could be a command. A program and its `args` make one. */
export function commandTexts(data: unknown): string[] {
  if (typeof data === "string") return [data];
  if (typeof data !== "object" || data === null) return [];
  const { command, args } = data as Record<string, unknown>;
  const words = texts.parse(Array.isArray(data) ? data : command && [command, args].flat());
  const inner = Object.entries(data).filter(([key]) => key !== "args" && !NO_COMMAND.test(key));
  return [words.join(" "), ...inner.flatMap(([, value]) => commandTexts(value))].filter(Boolean);
}

/** The modules that a JavaScript file loads from its own folder or below. */
export function nearbyImports(text: string): string[] {
  const found = text.matchAll(/\b(?:from|import|require)[\s(]*["'](\.\/[^"'\n]+)["']/g);
  return [...found].map(([, path = ""]) => path);
}
