// Millwright's own package caches, which lie beside a project's worktrees.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { quote } from "shell-quote";
import { allOf, merged, TOOLCHAINS } from "../../core/toolchains/table";
import { ownCacheOf } from "../../system/beside-worktree";
import { expand, grantsOf, type Host } from "./host";

/** Variables that name a cache folder. Many tools follow the first, but not all, or not on every system. */
const FOLDERS = {
  XDG_CACHE_HOME: "",
  DENO_DIR: "deno",
  PLAYWRIGHT_BROWSERS_PATH: "ms-playwright",
  PUPPETEER_CACHE_DIR: "puppeteer",
  ...merged("caches"),
};

const isForChecks = (folder: string): boolean => basename(folder).startsWith("checks");

/**
 * The cache for a worktree. Agents share one, and a worktree for checks has its own, which is restored before
 * each run. If set-up holds a secret, every worktree has its own, so that set-up loads nothing that an agent
 * wrote.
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
  const exists = (path: string): boolean => existsSync(expand(host, path));
  const more = TOOLCHAINS.map((one) => one.moreCaches?.(exists, host.env) || {});
  const folders = [FOLDERS, ...more].flatMap((some) => Object.entries<string>(some));
  return Object.fromEntries(folders.map(([name, folder]) => [name, join(cache, folder)]));
}

/** Shell lines that clear cached test results, which some tools would report without running the test. */
function clearTestCaches(cache: string): string[] {
  const inCache = (folder: string): string => quote([join(cache, folder)]);
  return TOOLCHAINS.flatMap((one) => one.forgetPasses?.(inCache) ?? []);
}

/** Shell lines for inside the sandbox, where a link that an agent has planted leads nowhere. */
export function cachePrelude(host: Host, cache: string): string[] {
  const links = quote([join(cache, FOLDERS.PLAYWRIGHT_BROWSERS_PATH)]);
  const link = (folder: string): string =>
    `(mkdir -p ${links} && ln -s ${quote([folder])}/*-* ${links}) 2>/dev/null`;
  return [
    `unset ${allOf("unset").join(" ")}`,
    ...browsersOf(host).map(link),
    ...(isForChecks(cache) ? clearTestCaches(cache) : []),
  ];
}
