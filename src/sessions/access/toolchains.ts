// Finds the programs that lie in closed folders, so that the sandbox can open them again.
import { existsSync, readdirSync, readlinkSync, statSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { allOf } from "../../core/toolchains/table";
import { FileMemo } from "../../system/fingerprint";
import { findProgram } from "../find-program";
import { isWithin, real } from "../../system/paths";
import { expand, type HostPaths } from "./host";

/**
 * Version managers start a program through a shim, so the PATH does not show where it lies. A `$NAME` counts
 * where that variable is set. No folder here may hold credentials, as `~/.cargo` does.
 */
const INSTALLS = `
  $NVM_DIR ~/.nvm $FNM_DIR ~/.fnm ~/.local/share/fnm ~/Library/Application?Support/fnm
  $VOLTA_HOME ~/.volta $MISE_DATA_DIR ~/.local/share/mise $XDG_DATA_HOME/mise $XDG_DATA_HOME/fnm
  $ASDF_DIR $ASDF_DATA_DIR ~/.asdf ~/.asdfrc ~/.tool-versions $PYENV_ROOT ~/.pyenv
  ~/.sdkman/candidates $HOMEBREW_PREFIX ~/.linuxbrew ~/homebrew
  $RBENV_ROOT ~/.rbenv $JAVA_HOME $ANDROID_HOME $DOTNET_ROOT $GEM_HOME`
  .trim()
  .split(/\s+/)
  .map((place) => place.replace("?", " "));

/** What a program in `bin` looks for beside it. */
const BESIDE_BIN = ["bin", "lib", "lib64", "libexec", "include", "boot", "conf", "pyvenv.cfg"];

/** An unpacked release, such as Go's, Maven's or a JDK, has one of these at its top. */
const RELEASE_FILES = ["VERSION", "LICENSE", "LICENSE.txt", "release"];

function managedInstalls(host: HostPaths): string[] {
  return [...INSTALLS, ...allOf("installs")].flatMap((place) => {
    const [, name, rest = ""] = /^\$(\w+)(.*)/.exec(place) ?? [];
    const base = name === undefined ? place : host.env[name];
    return base ? expand(host, base + rest) : [];
  });
}

/** The folder above a `bin` often holds more than the install, as `~/.local` does, or holds credentials. */
function aroundBin(folder: string): string[] {
  if (basename(folder) !== "bin") return [];
  const top = dirname(folder);
  const has = (name: string): boolean => existsSync(join(top, name));
  const isPrivate = basename(top).startsWith(".") || has(".git");
  if (!isPrivate && RELEASE_FILES.some(has)) return [top];
  return [...BESIDE_BIN, ...(isPrivate ? [] : ["share"])].map((name) => join(top, name));
}

/** All that the program in this file is likely to load. */
export function installOf(file: string): string[] {
  const target = real(file);
  const modules = /^.*?\/node_modules(?=\/)/.exec(target)?.[0];
  return [file, target, ...(modules ? [modules] : aroundBin(dirname(target)))];
}

/** Cached, since `/usr/bin` has hundreds of links and every session needs them. */
const linked = new FileMemo<string[]>();

/** The targets of the links in a folder, which may be links too. */
function linkTargets(folder: string): string[] {
  if (!existsSync(folder) || !statSync(folder).isDirectory()) return [];
  return linked.get([folder], () =>
    readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isSymbolicLink())
      .map(({ name }) => resolve(folder, readlinkSync(join(folder, name)))),
  );
}

const isFile = (path: string): boolean => existsSync(path) && statSync(path).isFile();

export function toolchains(host: HostPaths, path: string, closed: string[]): string[] {
  const folders = [...new Set(path.split(delimiter).map(real))];
  const inside = folders.filter((folder) => isWithin(folder, closed) && !closed.includes(folder));
  const isReached = (target: string): boolean => isWithin(target, closed) && isFile(target);
  const programs = folders.flatMap(linkTargets).filter(isReached);
  // Millwright's own helpers run on this Node. An editor's needs the files beside it.
  const node = [...installOf(process.execPath), dirname(process.execPath)];
  const onPath = [...inside, ...inside.flatMap(aroundBin), ...programs.flatMap(installOf)];
  return [...managedInstalls(host), ...onPath, ...node];
}

/** A channel's program, and the scripts among its arguments, each with the package that it is in. */
export function channelProgram([name = "", ...args]: string[], path: string): string[] {
  const files = [findProgram(name, path) ?? [], args.filter(isAbsolute).filter(isFile)].flat();
  const isPackage = (folder: string): boolean =>
    ["package.json", "pyproject.toml"].some((manifest) => existsSync(join(folder, manifest)));
  return files.flatMap((file) => {
    const above = ["..", "../.."].map((up) => resolve(real(file), up));
    return [...installOf(file), ...above.filter(isPackage).slice(0, 1)];
  });
}
