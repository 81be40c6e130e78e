// Points the tools in a sandbox at Millwright's caches, and at its copies of their settings.
import { existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { quote } from "shell-quote";
import { writeAtomically } from "../folder";
import { privateGitConfig } from "../surroundings";
import { cachePrelude, cacheVariables } from "./caches";
import type { Host } from "./host";
import { secretsNamedByProject } from "./setup-secrets";
import { textOf, type ToolSettings, toolSettings, variablesIn } from "./tool-settings";

/** What the copy of Maven's settings reads. The sandbox makes a new password each time. */
const MAVEN_PROXY = [
  'login="${HTTP_PROXY%@*}"',
  'export MILLWRIGHT_PROXY_PASSWORD="${login##*:}"',
  'export MAVEN_OPTS="-Duser.home=$HOME $MAVEN_OPTS"',
];

type Copy = ToolSettings & { copy: string };

/** It lies where the sandbox can read and cannot write. */
export function storeCopy(worktree: string, name: string, text: string): string {
  const copy = join(dirname(worktree), "settings", name);
  mkdirSync(dirname(copy), { recursive: true });
  if (textOf(copy) !== text || !existsSync(copy)) writeAtomically(copy, text);
  return copy;
}

export function writeCopies(host: Host, worktree: string): Copy[] {
  return toolSettings(host).map((one) => ({
    ...one,
    copy: storeCopy(worktree, one.name, one.text),
  }));
}

/** On Linux a closed folder is an empty one that lasts for the command, so a link can be put there. */
export function linking(path: string, target: string): string {
  const make = `${quote(["mkdir", "-p", dirname(path)])} && ${quote(["ln", "-s", target, path])}`;
  return `${quote(["test", "-e", path])} || (${make}) 2>/dev/null`;
}

function placing({ name, file, copy }: Copy, cache: string | undefined): string {
  return linking(name === "cargo" && cache ? join(cache, "cargo", "config.toml") : file, copy);
}

export function preludeOf(host: Host, worktree: string, copies: Copy[], cache?: string): string[] {
  const pointers = copies.flatMap(({ variable, copy }) => (variable ? [[variable, copy]] : []));
  const variables: Record<string, string> = {
    ...(cache && cacheVariables(host, cache)),
    ...Object.fromEntries(pointers),
    ...privateGitConfig(worktree),
    MISE_TRUSTED_CONFIG_PATHS: worktree,
  };
  const own = Object.entries(variables).filter(([name]) => !(name in host.config.env));
  const inCopies = copies.flatMap(({ text }) => variablesIn(text));
  const named = [...inCopies, ...secretsNamedByProject(host)];
  return [
    ...(cache ? cachePrelude(host, cache) : []),
    ...own.map(([name, value]) => `export ${name}=${quote([value])}`),
    ...(copies.some(({ name }) => name === "maven") ? MAVEN_PROXY : []),
    ...copies.filter(({ variable }) => !variable).map((copy) => placing(copy, cache)),
    // Yarn will not start, and pnpm drops the whole file, if its settings name an unset variable.
    ...named.map((name) => `export ${name}="\${${name}-}"`),
  ];
}
