// A throwaway machine: a home folder, a clean environment and real git repositories.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { stringify } from "yaml";

export const checkout = join(__dirname, "..", "..");
export const cliFile = join(checkout, "dist", "bin", "millwright.js");

/** Null deletes a file. */
export type Files = Record<string, string | Buffer | null>;

export function writeFiles(folder: string, files: Files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    if (content === null) rmSync(join(folder, path), { recursive: true });
    else writeFileSync(join(folder, path), content);
  }
}

export class Repo {
  constructor(
    readonly path: string,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  git(...args: string[]) {
    const options = { cwd: this.path, env: this.env, encoding: "utf8", stdio: "pipe" } as const;
    return execFileSync("git", args, { ...options, maxBuffer: 1 << 28 }).trim();
  }

  write(files: Files) {
    writeFiles(this.path, files);
  }

  read(path: string) {
    return readFileSync(join(this.path, path), "utf8");
  }

  /** Commits these files, and nothing else that is lying about. */
  commit(message: string, files: Files) {
    this.write(files);
    const input = Object.keys(files).join("\n");
    execFileSync("git", ["update-index", "--add", "--remove", "--stdin"], {
      cwd: this.path,
      env: this.env,
      input,
    });
    this.git("commit", "--quiet", "--message", message);
    return this.git("rev-parse", "HEAD");
  }

  configure(config: object) {
    this.write({ ".millwright/config.yaml": stringify(config) });
  }

  /** Newest first. */
  subjects(branch = "main") {
    return this.git("log", "--format=%s", branch).split("\n");
  }
}

export class TestMachine {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "mw-")));
  readonly homeRoot = join(this.root, "millwright");
  readonly env: NodeJS.ProcessEnv = {
    PATH: [dirname(process.execPath), "/usr/local/bin", "/usr/bin", "/bin"].join(":"),
    HOME: join(this.root, "user"),
    MILLWRIGHT_HOME: this.homeRoot,
    GIT_CONFIG_NOSYSTEM: "1",
    LANG: "C.UTF-8",
  };

  constructor() {
    const identity = "[user]\nname = Operator\nemail = operator@example.invalid\n";
    writeFiles(this.root, {
      "user/.gitconfig": identity,
      "user/.npmrc": "update-notifier=false\n",
    });
  }

  /** With no files it has no commit. */
  repo(name: string, files?: Files, branch = "main") {
    const repo = new Repo(join(this.root, name), this.env);
    mkdirSync(repo.path, { recursive: true });
    repo.git("init", "--quiet", `--initial-branch=${branch}`);
    if (files) repo.commit("Start", files);
    return repo;
  }

  settings(settings: object) {
    writeFiles(this.homeRoot, { "settings.yaml": stringify({ keepAwake: false, ...settings }) });
  }

  /** Starts the built CLI. `ended` resolves when it exits. */
  startCli(cwd: string, args: string[], input = "") {
    const child = spawn(process.execPath, [cliFile, ...args], { cwd, env: this.env });
    child.stdin.on("error", () => {}).end(input);
    const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]).then(
      ([stdout, stderr, [code]]) => ({ code, stdout, stderr }),
    );
    return { child, ended };
  }

  cli(cwd: string, args: string[], input = "") {
    return this.startCli(cwd, args, input).ended;
  }

  remove() {
    rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
  }
}
