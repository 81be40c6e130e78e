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
  type LeftOut,
  namesCheck,
  workspaceFolders,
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

const REWRITES = /--(write|fix)(?![\w-])/;

/** What keeps a script with a check's name from being one. */
const UNFIT = {
  "it rewrites the code": REWRITES,
  "it needs a browser and the running application": /\b(playwright test|cypress run)\b/,
};

const CALLS_WORKSPACES =
  / (--(filter|workspaces?|recursive)|-[rwF])\b|\b(turbo|lerna|nx|workspaces?) /;

const IN_EACH_PACKAGE = / (-r|--recursive|-ws|--workspaces)(?= |$)/;
const QUIET = / (-s|--silent|--if-present)(?= |$)/g;

/** With no arguments. `npm ci` and `bun test` are the package manager's own, and call no script. */
const SCRIPT_CALL = /^(?:(?:npm|pnpm|yarn|bun) run |npm (?=test$)|(?:pnpm|yarn) (?!ci$))(\S+)$/;

const adoptProgram = adopting({
  tsc: /^(vue-)?tsc\b/,
  eslint: /^eslint\b/,
  oxlint: /^oxlint\b/,
  prettier: /^prettier\b.* (--check|-c)\b/,
  biome: /^biome (ci|check|lint)\b/,
  knip: /^knip\b/,
  test: /^(vitest|jest|mocha|ava|node --test|bun test)\b/,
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
  return workspaceFolders(checkout, patterns).flatMap((one) => readManifest(checkout, one) ?? []);
}

function bodyOf({ scripts = {} }: Manifest, script: string): string[] {
  const body = Object.hasOwn(scripts, script) ? scripts[script] : undefined;
  return body === undefined || body.includes("no test specified") ? [] : [body];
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
  const lookUp = (
    script: string,
    isInEach = false,
  ): { command: string; because?: string } | undefined => {
    const [own] = isInEach ? [] : bodyOf(manifest, script);
    const isShared = own === undefined || CALLS_WORKSPACES.test(own);
    const bodies = [manifest, ...(isShared ? packages : [])].flatMap((one) => bodyOf(one, script));
    const text = bodies.join("\n");
    if (bodies.length === 0 || !(namesCheck(script) || / --check\b/.test(text))) return undefined;
    const [because] = Object.entries(UNFIT).find(([, signs]) => signs.test(text)) ?? [];
    return { command: own === undefined ? manager.inEachPackage(script) : run(script), because };
  };
  const checks: Record<string, string> = {};
  const leftOut: LeftOut[] = [];
  for (const script of USUAL_SCRIPTS) {
    const { command, because } = lookUp(script) ?? {};
    if (command && because) leftOut.push({ command, because });
    else if (command) checks[script] = command;
  }

  const adopt = (command: string): Check | undefined => {
    const plain = command.replace(IN_EACH_PACKAGE, "").replaceAll(QUIET, "");
    const [, called = ""] = SCRIPT_CALL.exec(plain) ?? [];
    const isInEach = IN_EACH_PACKAGE.test(command);
    const script = lookUp(called, isInEach);
    if (script?.because) return undefined;
    const isBeside = isInEach && bodyOf(manifest, called).length > 0;
    if (script)
      return { name: isBeside ? `${called}-workspaces` : called, command: script.command };
    const rest = command.replace(/^(npx|bunx|pnpm|yarn)( exec| run)?( --no-install)? /, "");
    const program =
      REWRITES.test(rest) || / (-v|--version)$/.test(rest) ? undefined : adoptProgram(rest);
    if (!program || (program.name === "test" && checks.test)) return undefined;
    return { ...program, command: /^(node|bun) /.test(rest) ? rest : `${exec} ${rest}` };
  };

  const installs = name !== "npm" || (dependencies ?? devDependencies ?? workspaces) !== undefined;
  const setup = installs || checkout.has("package-lock.json") ? manager.setup : undefined;
  const migrate = checkout.has("prisma/migrations")
    ? `${exec} prisma migrate deploy`
    : ["db:migrate", "migrate"].filter((script) => script in scripts).map(run)[0];
  const server = scriptedServer(name, scripts, checkout.has);
  const ofNpm = hostsIn(checkout.ask("npm config get registry"));
  const isYarnsOwn = name === "yarn" && ofNpm.includes("registry.npmjs.org");
  const hosts = [...ofNpm, ...(isYarnsOwn ? ["registry.yarnpkg.com"] : [])];
  return {
    name,
    language: "javascript",
    setup,
    checks,
    adopt,
    leftOut,
    migrate,
    ...(server && { server }),
    hosts,
  };
}
