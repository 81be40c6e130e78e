import { hostsIn, type Toolchain } from "../toolchain";
import { detectPackageManager } from "./package-scripts";

export const npm: Toolchain = {
  detect: (checkout) =>
    detectPackageManager(checkout, {
      name: "npm",
      setup: ["package-lock.json", "npm-shrinkwrap.json"].some(checkout.has)
        ? "npm ci"
        : "npm install --no-package-lock",
      exec: "npx --no-install",
      inEachPackage: (script) => `npm run ${script} --workspaces --if-present`,
    }),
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
  hostVariables: [
    "NPM_CONFIG_CACHE",
    "NPM_CONFIG_PREFIX",
    "COREPACK_HOME",
    "COREPACK_INTEGRITY_KEYS",
  ],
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
  failedDownload: [/^npm (error|ERR!) (code|errno|network) /],
};

export const pnpm: Toolchain = {
  detect: (checkout) =>
    detectPackageManager(checkout, {
      name: "pnpm",
      setup: `pnpm install ${checkout.has("pnpm-lock.yaml") ? "--frozen-lockfile" : "--no-lockfile"}`,
      exec: "pnpm exec",
      inEachPackage: (script) => `pnpm --recursive run ${script}`,
    }),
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
    const isModern =
      checkout.has(".yarnrc.yml") || /"yarn@[2-9]/.test(checkout.read("package.json"));
    const found = detectPackageManager(checkout, {
      name: "yarn",
      setup: `yarn install ${isModern ? "--immutable" : "--frozen-lockfile"}`,
      exec: "yarn run",
      inEachPackage: (script) => `yarn workspaces ${isModern ? "foreach --all " : ""}run ${script}`,
    });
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
  // From version 2 on, it takes no notice of the usual variables.
  prelude: ['export YARN_HTTP_PROXY="$HTTP_PROXY" YARN_HTTPS_PROXY="$HTTPS_PROXY"'],
  caches: { YARN_GLOBAL_FOLDER: "yarn-berry" },
  unset: ["YARN_CACHE_FOLDER"],
  installByCopying: { YARN_NM_MODE: "classic" },
  installWithoutScripts: { YARN_ENABLE_SCRIPTS: "false" },
};

export const bun: Toolchain = {
  detect: (checkout) =>
    detectPackageManager(checkout, {
      name: "bun",
      setup: "bun install --frozen-lockfile",
      exec: "bun run",
      inEachPackage: (script) => `bun run --filter '*' ${script}`,
    }),
  lockFiles: ["bun.lock", "bun.lockb"],
  hostVariables: ["BUN_INSTALL"],
  settings: {
    bun: { places: () => ["~/.bunfig.toml"], format: { kind: "toml", keep: /^install$/ } },
  },
  caches: { BUN_INSTALL_CACHE_DIR: "bun" },
};
