import * as z from "zod/mini";
import { scriptedServer } from "../dev-servers";
import { type Checkout, type Detected, hostsIn, type Toolchain } from "../toolchain";

const manifestSchema = z.object({
  packageManager: z.optional(z.string()),
  scripts: z.optional(z.record(z.string(), z.string())),
  dependencies: z.optional(z.unknown()),
  devDependencies: z.optional(z.unknown()),
  workspaces: z.optional(z.unknown()),
});

/** Cheapest first, since checks stop at the first failure. */
const CHECK_NAMES = ["lint", "typecheck", "type-check", "build", "test"];

function readManifest(checkout: Checkout): z.infer<typeof manifestSchema> | undefined {
  try {
    return manifestSchema.parse(JSON.parse(checkout.read("package.json")));
  } catch {
    return undefined;
  }
}

/** Undefined unless `name` is the project's package manager. */
function managedBy(name: string, checkout: Checkout, setup?: string): Detected | undefined {
  const manifest = readManifest(checkout);
  if (!manifest) return undefined;
  const { packageManager = "", scripts = {} } = manifest;
  const [used] = Object.entries({ pnpm, yarn }).find(
    ([other, { lockFiles = [] }]) =>
      lockFiles.some(checkout.has) || packageManager.startsWith(`${other}@`),
  ) ?? ["npm"];
  if (used !== name) return undefined;
  const names = CHECK_NAMES.filter((one) => scripts[one]?.includes("no test specified") === false);
  const run = (script: string): string => (script === "test" ? "test" : `run ${script}`);
  const checks = Object.fromEntries(names.map((script) => [script, `${name} ${run(script)}`]));
  const server = scriptedServer(name, scripts, checkout.has);
  const hosts = hostsIn(checkout.ask("npm config get registry"));
  return { name, setup, checks, ...(server && { server }), hosts };
}

export const npm: Toolchain = {
  detect(checkout) {
    const { dependencies, devDependencies, workspaces } = readManifest(checkout) ?? {};
    const installs = (dependencies ?? devDependencies ?? workspaces) !== undefined;
    const unlocked = installs ? "npm install --no-package-lock" : undefined;
    return managedBy("npm", checkout, checkout.has("package-lock.json") ? "npm ci" : unlocked);
  },
  lockFiles: ["package-lock.json", "npm-shrinkwrap.json"],
  manifests: ["package.json", ".npmrc"],
  packageFields: [
    {
      file: "package.json",
      format: "json",
      fields: `name version workspaces dependencies devDependencies optionalDependencies
        peerDependencies peerDependenciesMeta overrides resolutions pnpm.overrides`,
    },
  ],
  unlock: [[/\bnpm (ci|clean-install)\b/g, "npm install"]],
  hostVariables: ["NPM_CONFIG_CACHE", "NPM_CONFIG_PREFIX", "COREPACK_HOME"],
  registryVariables: ["NPM_CONFIG_REGISTRY", "COREPACK_NPM_REGISTRY"],
  settings: {
    npm: {
      places: (env) => [env.NPM_CONFIG_USERCONFIG || "~/.npmrc"],
      format: { kind: "npmrc" },
      variable: "NPM_CONFIG_USERCONFIG",
    },
  },
  loginFiles: [".npmrc"],
  operatorCaches: ["~/.npm/_cacache"],
  caches: { npm_config_cache: "npm", COREPACK_HOME: "corepack" },
  unset: ["NPM_CONFIG_CACHE"],
  installWithoutScripts: { npm_config_ignore_scripts: "true" },
  installFromCache: { npm_config_prefer_offline: "true" },
  passedTests: [
    /^(?:#|ℹ) pass +(\d+)$/gm, // node:test and tape
    /^ +(\d+) passing \(\d/gm, // mocha
    /^Tests: +(?:\d+ \w+, )*(\d+) passed, \d+ total$/gm, // jest
    /^ +Tests +(?:\d+ \w+ \| )*(\d+) passed[ \w|]*\(\d+\)$/gm, // vitest
  ],
  failedDownload: [/^npm (error|ERR!) (code|errno|network) /],
};

export const pnpm: Toolchain = {
  detect: (checkout) => managedBy("pnpm", checkout, "pnpm install --frozen-lockfile"),
  lockFiles: ["pnpm-lock.yaml"],
  manifests: ["pnpm-workspace.yaml"],
  unlock: [[/\bpnpm (install|i)\b( --frozen-lockfile)?/g, "pnpm install --no-frozen-lockfile"]],
  hostVariables: ["PNPM_HOME"],
  settings: { pnpm: { places: (_, config) => [`${config}/pnpm/rc`], format: { kind: "npmrc" } } },
  operatorCaches: ["~/.local/share/pnpm/store", "~/Library/pnpm/store", "~/.cache/pnpm"],
  caches: { PNPM_HOME: "pnpm-home", pnpm_config_store_dir: "pnpm-store" },
  // npm warns of this name, which pnpm up to 10 reads.
  moreCaches: (exists) => exists("pnpm-lock.yaml") && { npm_config_store_dir: "pnpm-store" },
  installByCopying: {
    npm_config_package_import_method: "clone-or-copy",
    pnpm_config_package_import_method: "clone-or-copy",
  },
  installWithoutScripts: { pnpm_config_ignore_scripts: "true" },
  installFromCache: { pnpm_config_prefer_offline: "true" },
  failedDownload: [/^\s*ERR_PNPM_/],
};

export const yarn: Toolchain = {
  detect(checkout) {
    const flag = checkout.has(".yarnrc.yml") ? "--immutable" : "--frozen-lockfile";
    const found = managedBy("yarn", checkout, `yarn install ${flag}`);
    return found && { ...found, hosts: [...found.hosts, ...hostsIn(checkout.read("yarn.lock"))] };
  },
  lockFiles: ["yarn.lock"],
  manifests: [".yarnrc.yml"],
  unlock: [[/ --immutable(?!\S)/g, " --no-immutable"]],
  hostVariables: ["YARN_CACHE_FOLDER"],
  registryVariables: ["YARN_REGISTRY", "YARN_NPM_REGISTRY_SERVER"],
  settings: {
    yarn: {
      places: () => ["~/.yarnrc"],
      format: { kind: "lines", separator: " ", variableFor: () => "YARN_REGISTRY" },
    },
    berry: {
      places: () => ["~/.yarnrc.yml"],
      format: { kind: "yaml", keep: /^(npm|https|enable|unsafeHttp)/ },
    },
  },
  loginFiles: [".yarnrc", ".yarnrc.yml"],
  operatorCaches: ["~/.cache/yarn", "~/Library/Caches/Yarn", "~/.yarn/berry/cache"],
  caches: { YARN_GLOBAL_FOLDER: "yarn-berry" },
  unset: ["YARN_CACHE_FOLDER"],
  installByCopying: { YARN_NM_MODE: "classic" },
  installWithoutScripts: { YARN_ENABLE_SCRIPTS: "false" },
};

export const bun: Toolchain = {
  lockFiles: ["bun.lock"],
  hostVariables: ["BUN_INSTALL"],
  settings: {
    bun: { places: () => ["~/.bunfig.toml"], format: { kind: "toml", keep: /^install$/ } },
  },
  caches: { BUN_INSTALL_CACHE_DIR: "bun" },
};
