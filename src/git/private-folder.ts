// A git folder of the worktree's own, which shares only objects with the operator's repository.
import { existsSync } from "node:fs";
import { appendFile, cp, mkdir, readFile, stat, utimes, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pathsInside } from "../core/paths";
import { withoutLogins } from "../core/text";
import { digest } from "../system/fingerprint";
import { remove } from "../system/remove";
import type { Git } from "./git";
import type { ConfigEntry } from "./programs/config";
import type { Repository } from "./repository";
import { declaredSubmodules, submoduleIndex, submodulesIn } from "./submodules";
import { gitFor, type Place } from "./worktree";

/** The rest of a config may hold a token, or name a program or a folder of the operator's. */
const HARMLESS =
  /^(user\.(name|email)|init\.defaultbranch|core\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode)|extensions\.objectformat|remote\..+\.(url|fetch)|filter\.lfs\.\w+)$/;

/** Includes are already written out, and hooks belong in the private folder. */
const NEVER = /^(core\.hookspath$|include(if)?\.)/;

type Setting = Pick<ConfigEntry, "key" | "value">;

function configText(settings: Setting[]): string {
  const quoted = (text: string): string =>
    `"${text.replaceAll(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  const sections = settings.map(({ key, value }) => {
    const [, section, subsection, name] = /^([^.]+)\.(?:(.*)\.)?([^.]+)$/.exec(key) ?? [];
    const heading = subsection === undefined ? section : `${section} ${quoted(subsection)}`;
    return `[${heading}]\n\t${name} = ${quoted(value)}\n`;
  });
  return sections.join("");
}

type Folder = {
  /** Where it is made. */
  path: string;
  /** The repository that lends its objects, refs and harmless settings, and its git folder. */
  source: { git: Git; gitDir: string };
  index: string;
  files: Record<string, string>;
  settings: Setting[];
};

function harmless(settings: ConfigEntry[], scope: string): Setting[] {
  return settings
    .filter((one) => one.scope === scope && HARMLESS.test(one.key))
    .map((one) => ({ ...one, value: withoutLogins(one.value) }));
}

/** Git compares a file by its content if it is no older than the index. */
async function trustFileTimes(index: string): Promise<void> {
  const later = new Date((await stat(index)).mtimeMs + 1000);
  await utimes(index, later, later);
}

async function writeGitFolder({ path, source, index, ...own }: Folder): Promise<void> {
  const kinds = ["refs/heads", "refs/tags", "refs/remotes"];
  const [settings, refs] = await Promise.all([
    source.git.settings(),
    source.git.lines(["for-each-ref", "--format=%(objectname) %(refname)", ...kinds]),
    remove(path),
  ]);
  const files = {
    config: configText([
      { key: "core.repositoryformatversion", value: "1" },
      ...harmless(settings, "local"),
      ...own.settings,
    ]),
    "packed-refs": refs.map((ref) => `${ref}\n`).join(""),
    "objects/info/alternates": `${join(source.gitDir, "objects")}\n`,
    ...own.files,
  };
  for (const name of [...kinds, "hooks"]) await mkdir(join(path, name), { recursive: true });
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(join(path, name)), { recursive: true });
    await writeFile(join(path, name), text);
  }
  // Git compares the index's time with each file's, so the copy must keep it.
  const options = { preserveTimestamps: true, dereference: true };
  await cp(index, join(path, "index"), options);
  // This folder has no filter but LFS's, so `git status` would call a filtered file modified.
  if (settings.some(({ key }) => /^filter\.(?!lfs\.)/.test(key)))
    await trustFileTimes(join(path, "index"));
  for (const name of ["shallow", "info/exclude"])
    if (existsSync(join(source.gitDir, name)))
      await cp(join(source.gitDir, name), join(path, name), options);
}

/** With these, `git submodule update --init` finds nothing to write and nothing to fetch. */
async function submoduleSettings(git: Git, commit: string, filled: string[]): Promise<Setting[]> {
  if (filled.length === 0) return [];
  const known = await git.settings();
  return [...(await declaredSubmodules(git, commit))]
    .filter(([, path]) => filled.includes(path))
    .flatMap(([name, path]) => {
      const url = known.findLast(({ key }) => key === `submodule.${name}.url`)?.value ?? path;
      const values = { url: withoutLogins(url), active: "true", update: "none" };
      return Object.entries(values).map(([key, value]) => ({
        key: `submodule.${name}.${key}`,
        value,
      }));
    });
}

/**
 * Call it after a reset. It makes each filled submodule a repository, with its git folder in `gitDir`, so that
 * commands such as `git submodule foreach` and `git describe` work there.
 */
export async function giveSubmodulesGitFolders(
  repository: Repository,
  place: Place,
  gitDir: string,
): Promise<void> {
  const filled = submodulesIn(repository, place).filter(({ git }) => git);
  const paths = filled.map(({ path }) => path);
  for (const { path, pinned, git } of filled) {
    if (!git) continue;
    const index = submoduleIndex(place, path);
    const folder = join(gitDir, "modules", digest(path));
    const source = { git, gitDir: await git.run(["rev-parse", "--absolute-git-dir"]) };
    const nested = await submoduleSettings(git, pinned, pathsInside(path, paths));
    const settings = [{ key: "core.worktree", value: git.cwd }, ...nested];
    await writeGitFolder({ path: folder, source, index, files: { HEAD: `${pinned}\n` }, settings });
    await remove(join(git.cwd, ".git"));
    await writeFile(join(git.cwd, ".git"), `gitdir: ${folder}\n`);
  }
}

/**
 * Call it after a reset. The next reset removes it. A hook installer may write to it freely. It also holds a
 * copy of the user's global config, which is complete only with no sandbox.
 */
export async function usePrivateGitFolder(
  repository: Repository,
  place: Place,
  isConfined: boolean,
): Promise<void> {
  const path = join(place.path, ".git");
  const filled = submodulesIn(repository, place).flatMap((one) => (one.git ? one.path : []));
  const [settings, head, submodules] = await Promise.all([
    repository.git.settings(),
    readFile(join(place.gitDir, "HEAD"), "utf8"),
    submoduleSettings(gitFor(repository, place), "HEAD", filled),
  ]);
  const whole = settings.filter(({ scope, key }) => scope === "global" && !NEVER.test(key));
  const global = configText(isConfined ? harmless(settings, "global") : whole);
  const files = { HEAD: head, "global-config": global };
  const index = join(place.gitDir, "index");
  await writeGitFolder({ path, source: repository, index, files, settings: submodules });
  await giveSubmodulesGitFolders(repository, place, path);
}

/**
 * Keeps git in a private folder from opening files that have only been marked as unread. Many builds ask
 * it for a version, and would otherwise seem to depend on every file.
 */
export async function compareByTimeAndSize(worktree: string): Promise<void> {
  const settings = [
    { key: "core.checkStat", value: "minimal" },
    { key: "core.trustctime", value: "false" },
  ];
  await appendFile(join(worktree, ".git", "config"), configText(settings));
  await trustFileTimes(join(worktree, ".git", "index"));
}
