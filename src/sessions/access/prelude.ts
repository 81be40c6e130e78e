// Points the tools in a sandbox at Millwright's caches, and at its copies of their settings.
import { existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { quote } from "shell-quote";
import { allOf } from "../../core/toolchains/table";
import { writeAtomically } from "../../system/atomic-write";
import { privateGitConfig } from "../host-environment";
import { cachePrelude, cacheVariables } from "./caches";
import { accountHome, type Host } from "./host";
import { linkingKeptHome } from "./persistent-home";
import { secretsNamedByProject } from "./setup-secrets";
import { textOf, type ToolSettings, toolSettings, variablesIn } from "./tool-settings";

/** Git LFS stores each file that it is shown, and git's own folder is read-only. */
const LFS_STORAGE = `export GIT_CONFIG_PARAMETERS="$GIT_CONFIG_PARAMETERS 'lfs.storage=$TMPDIR/lfs'"`;

type Copy = ToolSettings & { copy: string };

/** Stores a copy where the sandbox can read it but not write to it. */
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

function placing(settings: Copy, cache: string | undefined): string[] {
  const { file, copy, inCache, inAccountHome, prelude } = settings;
  if (inCache && cache) return [linking(join(cache, inCache), copy)];
  const places = inAccountHome ? accountHome().map((home) => join(home, inAccountHome)) : [file];
  return [...(prelude ? [prelude] : []), ...places.map((place) => linking(place, copy))];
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
    ...allOf("prelude"),
    ...(existsSync(join(host.project.gitDir, "lfs")) ? [LFS_STORAGE] : []),
    ...copies.filter(({ variable }) => !variable).flatMap((copy) => placing(copy, cache)),
    ...(cache ? linkingKeptHome(cache) : []),
    // Yarn will not start, and pnpm drops the whole file, if its settings name an unset variable.
    ...named.map((name) => `export ${name}="\${${name}-}"`),
  ];
}
