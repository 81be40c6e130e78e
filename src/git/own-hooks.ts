// What the operator's own git runs from their checkout, by settings that no commit holds.
import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import type { OwnHooks } from "../core/changes/own-hooks";
import type { Repository } from "./repository";

const COMMAND_SETTING =
  /^(filter\..+\.(clean|smudge|process)|merge\..+\.driver|diff\..+\.(textconv|command)|diff\.external|core\.fsmonitor|hook\..+\.command)$/;
const INCLUDE_SETTING = /^include(if\..+)?\.path$/;
const MAX_HOOK_BYTES = 100_000;

/** A hook that is a link has its target's path. */
async function hooksIn(folder: string): Promise<{ path: string; text: string }[]> {
  const names = await readdir(folder).catch(() => []);
  const hooks = names
    .filter((name) => /^[a-z]+(-[a-z]+)+$/.test(name))
    .map(async (name) => {
      const path = await realpath(join(folder, name));
      const stats = await stat(path);
      const isScript = stats.isFile() && stats.size <= MAX_HOOK_BYTES;
      return isScript ? [{ path, text: await readFile(path, "utf8") }] : [];
    });
  return (await Promise.all(hooks.map((hook) => hook.catch(() => [])))).flat();
}

export async function ownHooksOf(repository: Repository): Promise<OwnHooks> {
  const { root, gitDir, git } = repository;
  const settings = await git.settings();
  const values = (keys: RegExp): string[] =>
    settings.flatMap(({ key, value }) => (keys.test(key) ? value : []));
  const placed = (from: string, path: string): string =>
    resolve(
      from,
      path.replace(/^~(?=\/)/, () => git.env.HOME ?? "~"),
    );

  const named = values(/^core\.hookspath$/).at(-1);
  const folder = named ? placed(root, named) : join(gitDir, "hooks");
  const hooks = await hooksIn(folder);
  const paths = [
    folder,
    await realpath(folder).catch(() => folder),
    ...hooks.map(({ path }) => path),
    ...values(INCLUDE_SETTING).map((path) => placed(gitDir, path)),
  ].map((path) => relative(root, path).replaceAll(sep, "/"));
  const commands = [...values(COMMAND_SETTING), ...hooks.map(({ text }) => text)];
  return {
    // Hooks in the top folder are known by their names, and the other files there are no hooks.
    paths: paths.filter((path) => path !== "" && !/^\.\.(\/|$)/.test(path) && !isAbsolute(path)),
    commands: commands.map((command) => command.replaceAll(`${root}/`, "./")),
  };
}
