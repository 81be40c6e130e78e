// Reads a checkout's manifests to propose a set-up command, checks and hosts.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { type DevServer, djangoServer, scriptedServer } from "./dev-servers";

export type Toolchain = {
  name: string;
  setup?: string;
  checks: Record<string, string>;
  server?: DevServer;
  /** Where its installs fetch from. */
  hosts: string[];
};

type Checkout = {
  has: (name: string) => boolean;
  read: (name: string) => string;
  /** What a command prints, or nothing if it cannot run. */
  ask: (command: string) => string;
};

const manifestSchema = z.object({
  packageManager: z.string().optional(),
  scripts: z.record(z.string(), z.string()).default({}),
  dependencies: z.unknown().optional(),
  devDependencies: z.unknown().optional(),
  workspaces: z.unknown().optional(),
});

/** Cheapest first, since checks stop at the first failure. */
const CHECK_NAMES = ["lint", "typecheck", "type-check", "build", "test"];

/** Hosts come from the operator's own tools and lock files, so a company's mirror is the one named. */
function hostsIn(text: string): string[] {
  const found = text.matchAll(/https?:\/\/(?:[^@\s/]*@)?([\w.-]+)/g);
  return [...new Set([...found].flatMap(([, host]) => host ?? []))];
}

function readManifest(checkout: Checkout): z.infer<typeof manifestSchema> | undefined {
  try {
    return manifestSchema.parse(JSON.parse(checkout.read("package.json")));
  } catch {
    return undefined;
  }
}

function javascript(checkout: Checkout): Toolchain | undefined {
  const manifest = readManifest(checkout);
  if (!manifest) return undefined;
  const uses = (name: string, lockFile: string): boolean =>
    checkout.has(lockFile) || manifest.packageManager?.startsWith(`${name}@`) === true;
  const commandsOf = (program: string): Pick<Toolchain, "checks" | "server"> => {
    const names = CHECK_NAMES.filter((name) => {
      const script = manifest.scripts[name];
      return script !== undefined && !script.includes("no test specified");
    });
    const run = (name: string): string => (name === "test" ? "test" : `run ${name}`);
    const checks = Object.fromEntries(names.map((name) => [name, `${program} ${run(name)}`]));
    const server = scriptedServer(program, manifest.scripts, checkout.has);
    return { checks, ...(server && { server }) };
  };

  const hosts = hostsIn(checkout.ask("npm config get registry"));
  if (uses("pnpm", "pnpm-lock.yaml")) {
    const setup = "pnpm install --frozen-lockfile";
    return { name: "pnpm", setup, ...commandsOf("pnpm"), hosts };
  }
  if (uses("yarn", "yarn.lock")) {
    const locked = hostsIn(checkout.read("yarn.lock"));
    const setup = `yarn install ${checkout.has(".yarnrc.yml") ? "--immutable" : "--frozen-lockfile"}`;
    return { name: "yarn", setup, ...commandsOf("yarn"), hosts: [...hosts, ...locked] };
  }
  const installs = manifest.dependencies ?? manifest.devDependencies ?? manifest.workspaces;
  const unlocked = installs === undefined ? undefined : "npm install --no-package-lock";
  return {
    name: "npm",
    setup: checkout.has("package-lock.json") ? "npm ci" : unlocked,
    ...commandsOf("npm"),
    hosts,
  };
}

function python(checkout: Checkout): Toolchain | undefined {
  const servedBy = (program: string): Pick<Toolchain, "server"> =>
    checkout.has("manage.py") ? { server: djangoServer(program) } : {};
  if (checkout.has("uv.lock")) {
    const hosts = hostsIn(checkout.read("uv.lock"));
    const checks = { test: "uv run --no-sync pytest" };
    return {
      name: "uv",
      setup: "uv sync --locked",
      checks,
      ...servedBy("uv run --no-sync python"),
      hosts,
    };
  }
  const mentions = ["pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt"].map(
    checkout.read,
  );
  const hasPytest = checkout.has("pytest.ini") || checkout.has("conftest.py");
  if (!hasPytest && !mentions.join("").includes("pytest")) return undefined;
  // A venv of its own, since an editable install elsewhere would import the operator's checkout.
  const requirements = ["requirements.txt", "requirements-dev.txt"]
    .filter(checkout.has)
    .map((name) => `-r ${name}`);
  const isPackage =
    checkout.has("setup.py") || checkout.read("pyproject.toml").includes("[project]");
  const install = ["pytest", ...requirements, ...(isPackage ? ["-e ."] : [])].join(" ");
  return {
    name: "pytest",
    setup: `python3 -m venv .venv && .venv/bin/pip install ${install}`,
    checks: { test: ".venv/bin/python -m pytest" },
    ...servedBy(".venv/bin/python"),
    hosts: hostsIn(checkout.ask("pip config get global.index-url")),
  };
}

function rust(checkout: Checkout): Toolchain | undefined {
  if (!checkout.has("Cargo.toml")) return undefined;
  return {
    name: "cargo",
    setup: "cargo fetch",
    checks: { test: "cargo test" },
    hosts: hostsIn(checkout.read(".cargo/config.toml")),
  };
}

function go(checkout: Checkout): Toolchain | undefined {
  if (!checkout.has("go.mod")) return undefined;
  return {
    name: "go",
    setup: "go mod download",
    checks: { vet: "go vet ./...", test: "go test ./..." },
    hosts: hostsIn(checkout.ask("go env GOPROXY")),
  };
}

function make(checkout: Checkout): Toolchain | undefined {
  const makefile = checkout.read("Makefile");
  const targets = ["lint", "check", "test"].filter((name) =>
    new RegExp(`^${name} *:(?!=)`, "m").test(makefile),
  );
  if (targets.length === 0) return undefined;
  const checks = Object.fromEntries(targets.map((name) => [name, `make ${name}`]));
  return { name: "make", checks, hosts: [] };
}

export function detectToolchains(root: string, env: NodeJS.ProcessEnv): Toolchain[] {
  const has = (name: string): boolean => existsSync(join(root, name));
  const read = (name: string): string =>
    has(name) ? new TextDecoder().decode(readFileSync(join(root, name))) : "";
  const options = { cwd: root, env, shell: true, encoding: "utf8", timeout: 10_000 } as const;
  const ask = (command: string): string => spawnSync(command, options).stdout ?? "";
  const checkout = { has, read, ask };
  const found = [javascript, python, rust, go].flatMap((detect) => detect(checkout) ?? []);
  // A Makefile beside a manifest usually wraps the same commands.
  const hasChecks = found.some(({ checks }) => Object.keys(checks).length > 0);
  const wrapper = hasChecks ? undefined : make(checkout);
  return wrapper ? [...found, wrapper] : found;
}
