// Millwright's own package caches, which lie beside a project's worktrees.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { quote } from "shell-quote";
import { ownCacheOf } from "../../system/beside-worktree";
import { expand, grantsOf, type Host } from "./host";

/** Many tools follow the first. These others do not, or not on every system. */
const FOLDERS = {
  XDG_CACHE_HOME: "",
  npm_config_cache: "npm",
  PNPM_HOME: "pnpm-home",
  pnpm_config_store_dir: "pnpm-store",
  COREPACK_HOME: "corepack",
  YARN_GLOBAL_FOLDER: "yarn-berry",
  BUN_INSTALL_CACHE_DIR: "bun",
  DENO_DIR: "deno",
  PLAYWRIGHT_BROWSERS_PATH: "ms-playwright",
  PUPPETEER_CACHE_DIR: "puppeteer",
  UV_CACHE_DIR: "uv",
  PIP_CACHE_DIR: "pip",
  POETRY_CACHE_DIR: "poetry",
  CARGO_HOME: "cargo",
  GOPATH: "go",
  GOMODCACHE: "go/pkg/mod",
  GOCACHE: "go-build",
  GRADLE_USER_HOME: "gradle",
  MILLWRIGHT_MAVEN_REPOSITORY: "maven",
};

/** The operator's own values for these would name their caches. */
const UNSET = ["NPM_CONFIG_CACHE", "YARN_CACHE_FOLDER"];

const isForChecks = (folder: string): boolean => basename(folder).startsWith("checks");

/**
 * Agents share one. A worktree for checks has its own, which is put back before each run. A set-up that
 * holds a secret must load nothing that an agent has written, so there every worktree has its own.
 */
export function cacheOf(host: Host, worktree: string): string {
  if (isForChecks(worktree) || grantsOf(host).setupSecrets.length > 0) return ownCacheOf(worktree);
  return ownCacheOf(join(dirname(worktree), basename(worktree).replace(/-\d+$/, "")));
}

/** Playwright's browsers are installed by hand and not by set-up, so the operator's are linked in. */
export function browsersOf(host: Host): string[] {
  const usual = ["~/.cache/ms-playwright", "~/Library/Caches/ms-playwright"];
  const places = [host.env.PLAYWRIGHT_BROWSERS_PATH || usual].flat();
  return places.map((place) => expand(host, place)).filter(existsSync);
}

export function cacheVariables(host: Host, cache: string): Record<string, string> {
  const inCache = Object.entries(FOLDERS).map(([name, folder]) => [name, join(cache, folder)]);
  const hasPythons = existsSync(
    host.env.UV_PYTHON_INSTALL_DIR ??
      join(host.env.XDG_DATA_HOME ?? expand(host, "~/.local/share"), "uv", "python"),
  );
  return {
    ...Object.fromEntries(inCache),
    // npm warns of this name, which pnpm up to 10 reads.
    ...(existsSync(join(host.project.root, "pnpm-lock.yaml")) && {
      npm_config_store_dir: join(cache, FOLDERS.pnpm_config_store_dir),
    }),
    ...(!hasPythons && { UV_PYTHON_INSTALL_DIR: join(cache, "uv-python") }),
  };
}

/** Go and Gradle remember that a test passed, and would say so without running it. */
function forgettingPasses(cache: string): string[] {
  const go = quote([join(cache, FOLDERS.GOCACHE)]);
  const gradle = quote([join(cache, FOLDERS.GRADLE_USER_HOME, "caches", "build-cache-1")]);
  return [
    `test ! -d ${go} || date +%s000000000 > ${go}/testexpire.txt`,
    `test ! -d ${gradle} || rm -rf ${gradle}`,
  ];
}

/** Shell lines for inside the sandbox, where a link that an agent has planted leads nowhere. */
export function cachePrelude(host: Host, cache: string): string[] {
  const links = quote([join(cache, FOLDERS.PLAYWRIGHT_BROWSERS_PATH)]);
  const link = (folder: string): string =>
    `(mkdir -p ${links} && ln -s ${quote([folder])}/*-* ${links}) 2>/dev/null`;
  return [
    `unset ${UNSET.join(" ")}`,
    ...browsersOf(host).map(link),
    ...(isForChecks(cache) ? forgettingPasses(cache) : []),
  ];
}
