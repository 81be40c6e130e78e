import { spawnSync } from "node:child_process";
import { devNull } from "node:os";
import { decodeNames, encodeNames } from "../core/changes/raw-names";
import { type ProcessOptions, runGit } from "./process";
import { configAt, type ConfigEntry, LIST_CONFIG } from "./programs/config";
import { type Guard, guardFor, type Setting } from "./programs/guard";
import { ProjectFiles } from "./programs/project-files";

export type GitOptions = Pick<ProcessOptions, "timeoutMs" | "sheltered"> & {
  input?: string;
  /** Bytes that are not UTF-8 pass unharmed, in and out. With `-z` they do anyway. */
  isRaw?: boolean;
  env?: Record<string, string>;
  config?: string[];
};

export type GitResult = { code: number; stdout: string; stderr: string };

/** For a command that takes paths, so that a `*` or a leading `:` in one means only itself. */
export const LITERAL_PATHS: GitOptions = { env: { GIT_LITERAL_PATHSPECS: "1" } };

/** Hooks and file monitors would run code from a worktree, unconfined. */
const ALWAYS = [
  `core.hooksPath=${devNull}`,
  "core.fsmonitor=false",
  "core.quotePath=false",
  "gc.auto=0",
  "maintenance.auto=false",
];

/** The rest of git's variables could point it at another repository, as they do inside a hook. */
const HARMLESS_VARIABLE = /^GIT_(AUTHOR_|COMMITTER_|EXEC_PATH$|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)$)/;

/** As we call them, these read no file of a worktree and reach no remote, so they run no filter or helper. */
const STARTS_NO_PROGRAM =
  /^(cat-file|check-ignore|config|diff-tree|fast-import|for-each-ref|init|ls-tree|merge-base|rev-list|rev-parse|update-ref|var|version)$/;

function startsNoProgram([command = "", flag]: string[]): boolean {
  return STARTS_NO_PROGRAM.test(command) || (command === "commit-tree" && flag === "--no-gpg-sign");
}

/** These need no worktree. They run in the git folder, so their signing program or helper does too. */
const RUNS_HELPERS = /^(commit-tree|fetch|ls-remote|push)$/;

/** Uses the environment, since `-c` cannot take a key with "=". A caller's own settings win. */
function withSettings(env: Record<string, string>, first: Setting[]): Record<string, string> {
  if (first.length === 0) return env;
  const own = Array.from({ length: Number(env.GIT_CONFIG_COUNT ?? 0) }, (_, at) => [
    env[`GIT_CONFIG_KEY_${at}`],
    env[`GIT_CONFIG_VALUE_${at}`],
  ]);
  const all = [...first, ...own];
  const variables = all.flatMap(([key, value], at) => [
    [`GIT_CONFIG_KEY_${at}`, key],
    [`GIT_CONFIG_VALUE_${at}`, value],
  ]);
  return { ...env, ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(all.length) };
}

export class Git {
  readonly env: Record<string, string>;

  constructor(
    readonly cwd: string,
    hostEnv: NodeJS.ProcessEnv,
    private readonly defaults: Pick<GitOptions, "env" | "config"> = {},
    /** A folder of the operator's checkout, whose `.git` no agent has written. */
    readonly origin = cwd,
  ) {
    const inherited = Object.entries(hostEnv).filter(
      ([name, value]) =>
        value !== undefined && (!name.startsWith("GIT_") || HARMLESS_VARIABLE.test(name)),
    );
    this.env = {
      ...(Object.fromEntries(inherited) as Record<string, string>),
      GIT_TERMINAL_PROMPT: "0",
      // Git translates its messages, and some of them are read, such as a merge's conflicts.
      LANGUAGE: "en",
      // Reading must never take the operator's index lock.
      GIT_OPTIONAL_LOCKS: "0",
      ...defaults.env,
    };
  }

  in(cwd: string, defaults?: Pick<GitOptions, "env" | "config">): Git {
    return new Git(cwd, this.env, defaults, this.origin);
  }

  /** For a caller that starts git itself. No program is looked for among the project's files. */
  safeEnv(): Record<string, string> {
    return new ProjectFiles(this.origin).withheldFrom(this.env);
  }

  /**
   * For a caller that cannot await, and a command that runs no hook, filter or helper. Undefined if
   * git fails.
   */
  outputNow(args: string[], timeout?: number): Buffer | undefined {
    const options = { cwd: this.cwd, env: this.safeEnv(), windowsHide: true, maxBuffer: Infinity };
    const { status, stdout } = spawnSync("git", args, { ...options, timeout });
    return status === 0 ? stdout : undefined;
  }

  /** What the config's files hold. It starts git only when one of them has changed. */
  settings(project = new ProjectFiles(this.origin)): Promise<ConfigEntry[]> {
    const env = project.withheldFrom(this.env);
    return configAt({ cwd: this.cwd, env, gitDir: project.gitDir }, async () => {
      const { code, stdout, stderr } = await this.start(LIST_CONFIG, env, {});
      if (code !== 0) throw new Error(`git config failed: ${stderr.trim() || `code ${code}`}`);
      return stdout;
    });
  }

  /** Decides how the programs that git's config names may run. */
  async guard(project = new ProjectFiles(this.origin)): Promise<Guard> {
    return guardFor(await this.settings(project), { project, env: project.withheldFrom(this.env) });
  }

  /** For commands whose exit code is an answer. Throws a refusal if git needs a program that must not run. */
  async attempt(args: string[], options: GitOptions = {}): Promise<GitResult> {
    const project = new ProjectFiles(this.origin);
    const env = project.withheldFrom({ ...this.env, ...options.env });
    if (startsNoProgram(args)) return this.start(args, env, options);
    const guard = await this.guard(project);
    const guarded = withSettings(env, guard.settings);
    const gitDir = RUNS_HELPERS.test(args[0] ?? "") && (env.GIT_DIR ?? project.ownGitDir);
    const result = await (gitDir
      ? this.start(args, { ...guarded, GIT_DIR: gitDir }, options, gitDir)
      : this.start(args, guarded, options));
    const refusal = result.code === 0 ? undefined : guard.refusalIn(result.stderr);
    if (refusal) throw refusal;
    return result;
  }

  private async start(
    args: string[],
    env: Record<string, string>,
    options: GitOptions,
    cwd = this.cwd,
  ): Promise<GitResult> {
    const config = [...ALWAYS, ...(this.defaults.config ?? []), ...(options.config ?? [])];
    const { input, isRaw = args.includes("-z"), timeoutMs, sheltered } = options;
    const { stdout, ...ending } = await runGit(
      [...config.flatMap((setting) => ["-c", setting]), ...args],
      { cwd, env, input: isRaw && input ? encodeNames(input) : input, timeoutMs, sheltered },
    );
    return { ...ending, stdout: isRaw ? decodeNames(stdout) : stdout.toString() };
  }

  /** Returns standard output without its last newline. Throws if git fails. */
  async run(args: string[], options?: GitOptions): Promise<string> {
    const { code, stdout, stderr } = await this.attempt(args, options);
    if (code !== 0) throw new Error(`git ${args[0]} failed: ${stderr.trim() || `code ${code}`}`);
    return stdout.replace(/\n$/, "");
  }

  /** For commands that print one entry a line. */
  async lines(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.run(args, options)).split("\n").filter(Boolean);
  }

  /** For commands given `-z`. */
  async list(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.run(args, options)).split("\0").filter(Boolean);
  }
}
