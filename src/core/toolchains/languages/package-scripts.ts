// Finds the checks among the scripts of a package.json, whichever package manager runs them.
import * as z from "zod/mini";
import { unlessBroken } from "../../refusal";
import { scriptedServer } from "../dev-servers";
import {
  adopting,
  type Check,
  type Checkout,
  type Detected,
  hostsIn,
  namesCheck,
} from "../toolchain";

const names = z.array(z.string());

const manifestSchema = z.object({
  packageManager: z.optional(z.string()),
  scripts: z.optional(z.record(z.string(), z.string())),
  dependencies: z.optional(z.unknown()),
  devDependencies: z.optional(z.unknown()),
  workspaces: z.catch(z.optional(z.union([names, z.object({ packages: names })])), undefined),
});

type Manifest = z.infer<typeof manifestSchema>;

type PackageManager = {
  name: "npm" | "pnpm" | "yarn" | "bun";
  setup: string;
  /** Runs a program that a dependency brought. */
  exec: string;
  inEachPackage(script: string): string;
};

const USUAL_SCRIPTS = ["lint", "typecheck", "type-check", "build", "test"];

/** A script whose name is a check's may still rewrite the code. */
const REWRITES = /--(write|fix)(?![\w-])|no test specified/;

const adoptProgram = adopting({
  tsc: /^(vue-)?tsc\b/,
  eslint: /^eslint\b/,
  oxlint: /^oxlint\b/,
  prettier: /^prettier\b.* (--check|-c)\b/,
  biome: /^biome (ci|check|lint)\b/,
  knip: /^knip\b/,
  test: /^(vitest|jest|mocha|ava|node --test)\b/,
});

function readManifest(checkout: Checkout, folder = "."): Manifest | undefined {
  return unlessBroken(() =>
    manifestSchema.parse(JSON.parse(checkout.read(`${folder}/package.json`))),
  );
}

function managerOf({ has }: Checkout, { packageManager = "" }: Manifest): string {
  const lockFiles = { pnpm: "pnpm-lock.yaml", yarn: "yarn.lock", bun: "bun.lock bun.lockb" };
  const locked = Object.entries(lockFiles).find(([, files]) => files.split(" ").some(has));
  return /^(npm|pnpm|yarn|bun)@/.exec(packageManager)?.[1] ?? locked?.[0] ?? "npm";
}

function workspacePackages(checkout: Checkout, { workspaces = [] }: Manifest): Manifest[] {
  const ofPnpm = checkout.read("pnpm-workspace.yaml").match(/[\w.-][\w./*-]*/g) ?? [];
  const patterns = [...(Array.isArray(workspaces) ? workspaces : workspaces.packages), ...ofPnpm];
  return patterns
    .flatMap((pattern) => {
      const [, parent] = /^(.*?)\/\*/.exec(pattern) ?? [];
      return parent ? checkout.list(parent).map((name) => `${parent}/${name}`) : [pattern];
    })
    .flatMap((folder) => readManifest(checkout, folder) ?? []);
}

function isCheck({ scripts = {} }: Manifest, script: string): boolean {
  const body = Object.hasOwn(scripts, script) ? scripts[script] : undefined;
  if (body === undefined || REWRITES.test(body)) return false;
  return namesCheck(script) || / --check\b/.test(body);
}

/** Undefined unless it is the project's package manager. */
export function detectPackageManager(
  checkout: Checkout,
  manager: PackageManager,
): Detected | undefined {
  const manifest = readManifest(checkout);
  const { name, exec } = manager;
  if (!manifest || managerOf(checkout, manifest) !== name) return undefined;
  const { scripts = {}, dependencies, devDependencies, workspaces } = manifest;
  const packages = workspacePackages(checkout, manifest);

  // `bun test` is bun's own test runner.
  const run = (script: string): string =>
    script === "test" && name !== "bun" ? `${name} test` : `${name} run ${script}`;
  const commandFor = (script: string): string | undefined => {
    if (isCheck(manifest, script)) return run(script);
    return packages.some((one) => isCheck(one, script)) ? manager.inEachPackage(script) : undefined;
  };
  const checks: Record<string, string> = {};
  for (const script of USUAL_SCRIPTS) {
    const command = commandFor(script);
    if (command) checks[script] = command;
  }

  const adopt = (command: string): Check | undefined => {
    if (/^bun test\b/.test(command)) return { name: "test", command };
    const launcher = /^(npx|bunx|(npm|pnpm|yarn|bun)( (run|run-script|exec))?)( -[\w-]+)* /;
    const rest = command.replace(launcher, "");
    const [word = ""] = rest.split(" ");
    const script = rest === command ? undefined : commandFor(word);
    if (script) return { name: word, command: script };
    const program = REWRITES.test(rest) ? undefined : adoptProgram(rest);
    if (program?.name === "test" && checks.test) return { name: "test", command: checks.test };
    return program && { ...program, command: word === "node" ? rest : `${exec} ${rest}` };
  };

  const installs = name !== "npm" || (dependencies ?? devDependencies ?? workspaces) !== undefined;
  const setup = installs || checkout.has("package-lock.json") ? manager.setup : undefined;
  const server = scriptedServer(name, scripts, checkout.has);
  const hosts = hostsIn(checkout.ask("npm config get registry"));
  return { name, language: "javascript", setup, checks, adopt, ...(server && { server }), hosts };
}
