// Finds the outside programs that the tests and `npm start` need. Run it to install the missing ones.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import which from "which";

const cache = process.env.MILLWRIGHT_TOOLS ?? join(homedir(), ".cache", "millwright-tools");
const codeServerPrefix = join(cache, "code-server");
const openApiPrefix = join(cache, "github-openapi");
const workerPrefix = join(cache, "temporal-worker");

const onPath = (name) => which.sync(name, { nothrow: true }) ?? undefined;
const ifThere = (path) => (existsSync(path) ? path : undefined);
const apt = (...packages) => ["apt-get", "install", "-y", "-qq", ...packages];

function findPostgres() {
  const versions = ifThere("/usr/lib/postgresql") ? readdirSync("/usr/lib/postgresql") : [];
  const installed = versions.map((version) => `/usr/lib/postgresql/${version}/bin/initdb`);
  return installed.find(ifThere) ?? onPath("initdb");
}

function findBrowser() {
  const macChrome = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";
  return onPath("chromium") ?? onPath("google-chrome") ?? ifThere(macChrome);
}

function findSandbox() {
  if (process.platform === "darwin") return onPath("sandbox-exec");
  return onPath("socat") && onPath("rg") && onPath("bwrap");
}

/** A program from conda-forge, in a folder of its own. The tests are written for that version. */
function fromConda(program, spec) {
  const prefix = join(cache, program);
  return {
    find: () => ifThere(join(prefix, "bin", program)),
    install: ["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", spec],
  };
}

/** An agent's program. Never one on the PATH: the tests are written for this version. */
function fromNpm(program, spec) {
  const prefix = join(cache, program);
  return {
    find: () => ifThere(join(prefix, "node_modules", ".bin", program)),
    install: ["npm", "install", "--prefix", prefix, "--no-audit", spec],
  };
}

const tools = {
  "code-server": {
    find: () => ifThere(join(codeServerPrefix, "bin", "code-server")) ?? onPath("code-server"),
    install: ["micromamba", "create", "-qy", "-p", codeServerPrefix, "-c", "conda-forge"].concat(
      "code-server=4.114",
    ),
  },
  codex: fromNpm("codex", "@openai/codex@0.177.3"),
  "codex-acp": fromNpm("codex-acp", "@agentclientprotocol/codex-acp@2.13.0"),
  gemini: fromNpm("gemini", "@google/gemini-cli@0.72.0"),
  opencode: fromNpm("opencode", "opencode-ai@1.19.5"),
  // GitHub's own description of its API. It is too large to be a dependency.
  "github-openapi": {
    find: () => ifThere(join(openApiPrefix, "node_modules", "@octokit", "openapi", "generated")),
    install: ["npm", "install", "--prefix", openApiPrefix, "--no-audit", "@octokit/openapi@24.0.0"],
  },
  gitea: fromConda("gitea", "gitea=1.25"),
  temporal: fromConda("temporal", "temporalio-cli=1.7"),
  // The folder to give "millwright worker --sdk". Its native parts are no part of an install.
  "temporal-worker": {
    find: () =>
      ifThere(join(workerPrefix, "node_modules", "@temporalio", "worker")) && workerPrefix,
    install: ["npm", "install", "--prefix", workerPrefix, "--no-audit", "--ignore-scripts"].concat(
      "@temporalio/worker@1.28.0",
    ),
  },
  // The toolchains of the small projects in test/toolchains.
  bun: fromConda("bun", "bun=1.3"),
  uv: fromConda("uv", "uv"),
  poetry: fromConda("poetry", "poetry=2"),
  gradle: fromConda("gradle", "gradle"),
  python: { find: () => onPath("python3"), install: apt("python3-venv"), brew: "python" },
  go: { find: () => onPath("go"), install: apt("golang"), brew: "go" },
  cargo: { find: () => onPath("cargo"), install: apt("cargo"), brew: "rust" },
  java: { find: () => onPath("javac"), install: apt("default-jdk-headless"), brew: "openjdk" },
  maven: { find: () => onPath("mvn"), install: apt("maven"), brew: "maven" },
  chromium: { find: findBrowser, install: apt("chromium"), brew: "--cask google-chrome" },
  "headless-shell": {
    find: () => onPath("chromium-headless-shell"),
    install: apt("chromium-headless-shell"),
  },
  sandbox: { find: findSandbox, install: apt("bubblewrap", "socat", "ripgrep") },
  "git-lfs": { find: () => onPath("git-lfs"), install: apt("git-lfs"), brew: "git-lfs" },
  "ssh-keygen": { find: () => onPath("ssh-keygen"), install: apt("openssh-client") },
  postgres: { find: findPostgres, install: apt("postgresql"), brew: "postgresql" },
  redis: { find: () => onPath("redis-server"), install: apt("redis-server"), brew: "redis" },
  "git-crypt": { find: () => onPath("git-crypt"), install: apt("git-crypt"), brew: "git-crypt" },
};

/** The program's path, or undefined. */
export const findTool = (name) => tools[name].find();

export function installCommand(name) {
  const { install, brew } = tools[name];
  if (brew && process.platform === "darwin") return `brew install ${brew}`;
  return `${install[0] === "apt-get" ? "sudo " : ""}${install.join(" ")}`;
}

let aptIsCurrent = false;

/** Installs without asking for a password, or not at all. Returns the program's path if it can. */
export function ensureTool(name) {
  const [installer, ...args] = tools[name].install;
  const mayInstall = onPath(installer) && (installer !== "apt-get" || process.getuid?.() === 0);
  if (findTool(name) || !mayInstall) return findTool(name);

  console.log(`Installing ${name}…`);
  const options = { stdio: "inherit", env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" } };
  if (installer === "apt-get" && !aptIsCurrent) {
    aptIsCurrent = spawnSync(installer, ["update", "-qq"], options).status === 0;
  }
  spawnSync(installer, args, options);
  return findTool(name);
}

if (process.argv[1]?.endsWith("tools.mjs")) {
  const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(tools);
  const missing = wanted.filter((name) => !ensureTool(name));
  for (const name of missing) console.warn(`MISSING ${name}. Install it: ${installCommand(name)}`);
  if (missing.length > 0 && process.env.CI === "true") process.exitCode = 1;
}
