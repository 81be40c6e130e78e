// A git folder of the worktree's own, which shares only objects with the operator's repository.
import { existsSync } from "node:fs";
import { cp, mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { withoutLogins } from "../core/text";
import { remove } from "../system/remove";
import type { ConfigEntry } from "./programs/config";
import type { Repository } from "./repository";
import { declaredSubmodules, submodulesIn } from "./submodules";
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

/** `git submodule update` would fail to clone into a folder that is already filled. */
async function skipFilledSubmodules(repository: Repository, place: Place): Promise<Setting[]> {
  const filled = submodulesIn(repository, place).filter(({ isFilled }) => isFilled);
  if (filled.length === 0) return [];
  return [...(await declaredSubmodules(gitFor(repository, place), "HEAD"))]
    .filter(([, declared]) => filled.some(({ path }) => path === declared))
    .map(([name]) => ({ key: `submodule.${name}.update`, value: "none" }));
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
  const folder = join(place.path, ".git");
  const kinds = ["refs/heads", "refs/tags", "refs/remotes"];
  const [settings, refs, skips] = await Promise.all([
    repository.git.settings(),
    repository.git.lines(["for-each-ref", "--format=%(objectname) %(refname)", ...kinds]),
    skipFilledSubmodules(repository, place),
    remove(folder),
  ]);
  const harmless = (scope: string): ConfigEntry[] =>
    settings
      .filter((one) => one.scope === scope && HARMLESS.test(one.key))
      .map((one) => ({ ...one, value: withoutLogins(one.value) }));
  const whole = settings.filter(({ scope, key }) => scope === "global" && !NEVER.test(key));
  const files = {
    config: configText([
      { key: "core.repositoryformatversion", value: "1" },
      ...harmless("local"),
      ...skips,
    ]),
    "global-config": configText(isConfined ? harmless("global") : whole),
    "packed-refs": refs.map((ref) => `${ref}\n`).join(""),
    "objects/info/alternates": `${join(repository.gitDir, "objects")}\n`,
  };
  for (const name of [...kinds, "hooks"]) await mkdir(join(folder, name), { recursive: true });
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), text);
  }
  const copies = [
    [place.gitDir, "HEAD"],
    [place.gitDir, "index"],
    [repository.gitDir, "shallow"],
    [repository.gitDir, "info/exclude"],
  ] as const;
  // Git compares the index's time with each file's, so the copy must keep it.
  const options = { preserveTimestamps: true, dereference: true };
  for (const [from, name] of copies)
    if (existsSync(join(from, name))) await cp(join(from, name), join(folder, name), options);
}
