// Whether a program that git's config names could run a file that an agent wrote.
import { existsSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import type { ConfigEntry, ProgramKind } from "./config";
import type { ProjectFiles } from "./project-files";
import { uncheckedPrograms, wordsOf } from "./shell-words";

export type Judgement =
  /** It needs the worktree, and reads only data there. */
  | { runs: "inPlace" }
  /** It names no project file, but might load something from its working folder. */
  | { runs: "elsewhere" }
  /** `why` goes on from the command, as in "…, which is not installed". */
  | { runs: "never"; why: string };

export type ProgramContext = { project: ProjectFiles; env: Record<string, string> };

const names = (text: string): Set<string> => new Set(text.trim().split(/\s+/));

const READS_ONLY_DATA = names(`git-lfs git-crypt git-agecrypt sops strongbox mergiraf clang-format
  ruff black gofmt cat true false`);

/** Each runs the project's packages, scripts or settings. Elsewhere `npx` would download a namesake. */
const RUNS_THE_PROJECT = names(`npx npm pnpm pnpx yarn bunx poetry pipenv pdm hatch bundle rake make
  just composer cargo mvn gradle direnv prettier eslint pre-commit`);

/** These do the same in any folder. */
const TEXT_TOOLS =
  names(`age awk base64 cat cut dos2unix expand gpg grep gunzip gzip head iconv jq openssl
  perl rev sed sort tail tr unexpand uniq unix2dos xmllint xz zstd`);

/** The only commands that a project's own config file may name. An agent could have written any other. */
const FIXED_COMMAND =
  /^(git[- ]lfs (clean|smudge|filter-process)( --skip)?( --)?( %f)?|"?git-crypt"? (clean|smudge|diff)|cat|true|false)$/;

const FINDS_THE_WORKTREE = /--show-(toplevel|cdup)|\$\{?(PWD|GIT_WORK_TREE)\b|\bpwd\b/;
const TAKES_A_SCRIPT = /^(\w*sh|python[\d.]*|node|ruby|perl|php|source|\.|-[fFm])$/;
const SHELL_SYNTAX = /[|&;<>()`\n]/;

const never = (why: string): Judgement => ({ runs: "never", why });
const programName = (word: string): string => basename(word).replace(/\.(exe|cmd)$/i, "");

function namesProjectFile(word: string, before: string, project: ProjectFiles): boolean {
  if (isAbsolute(word)) return project.include(word);
  if (/^\.\.?[/\\]/.test(word)) return true;
  const isScript = TAKES_A_SCRIPT.test(programName(before));
  if (!isScript && !/[^./]\S*[./]|[./]\S*[^./]/.test(word)) return false;
  const module = word.split(".")[0] ?? word;
  const paths = before === "-m" ? [module, `${module}.py`] : [word];
  return project.checkouts.some((checkout) =>
    paths.some((path) => existsSync(join(checkout, path))),
  );
}

/** Undefined for a name that is not on the PATH, which may be one of the shell's own. */
function installed(program: string, env: Record<string, string>): string | undefined {
  if (isAbsolute(program)) return existsSync(program) ? program : undefined;
  if (!/^[\w.+-]+$/.test(program)) return undefined;
  const files = process.platform === "win32" ? [program, `${program}.exe`] : [program];
  return (env.PATH ?? env.Path ?? "")
    .split(delimiter)
    .flatMap((folder) => files.map((name) => join(folder, name)))
    .find((file) => existsSync(file));
}

function commandOf({ value }: ConfigEntry, kind: ProgramKind): string {
  if (kind !== "credentialHelper" || isAbsolute(value)) return value;
  return value.startsWith("!") ? value.slice(1) : `git-credential-${value}`;
}

export function judge(
  entry: ConfigEntry,
  kind: ProgramKind,
  { project, env }: ProgramContext,
): Judgement {
  const command = commandOf(entry, kind).trim();
  if (project.include(entry.file) && !FIXED_COMMAND.test(command))
    return never(`which comes from ${entry.file}, a file that agents can change`);

  const words =
    kind === "path" ? [command] : wordsOf(command.replace(/^git lfs /, "git-lfs "), env);
  const [program = ""] = words;
  const isOwn = (word: string): boolean => {
    const file = installed(word, env);
    return file !== undefined && project.include(file);
  };
  const isRelative = !isAbsolute(program) && /^[\w.@-]+[/\\]/.test(program);
  const linked = isRelative ? program : words.find(isOwn);
  if (linked !== undefined) return never(`and agents can change ${linked}`);

  const file = installed(program, env);
  // A version manager's shim reads its settings from the current folder.
  const isShim = file !== undefined && basename(dirname(file)) === "shims";
  const isOneProgram = file !== undefined && !isShim && !SHELL_SYNTAX.test(command);
  if (isOneProgram && READS_ONLY_DATA.has(programName(program))) return { runs: "inPlace" };

  const named = words.find((word, at) => namesProjectFile(word, words[at - 1] ?? "", project));
  if (named !== undefined) return never(`and agents can change ${named}`);
  const runner = words.find(
    (word, at) => RUNS_THE_PROJECT.has(programName(word)) && (at === 0 || installed(word, env)),
  );
  if (runner !== undefined) return never(`and ${runner} runs files that agents can change`);
  if (FINDS_THE_WORKTREE.test(command))
    return never("which looks for files that agents can change");
  // If it failed in the empty folder, git would take what the rest of the command printed.
  const makesContent = kind === "filter" || kind === "mergeDriver";
  const unchecked = (makesContent ? uncheckedPrograms(command, env) : []).find(
    (word) => !TEXT_TOOLS.has(programName(word)) || !installed(word, env),
  );
  if (unchecked !== undefined) return never(`where a failure of ${unchecked} would go unnoticed`);
  return { runs: "elsewhere" };
}
