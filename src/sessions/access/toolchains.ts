// Finds the programs that lie in closed folders, so that the sandbox can open them again.
import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { findProgram } from "../find-program";
import { expand, isWithin, real, type Whereabouts } from "./host";

/**
 * Version managers start a program through a shim, so the PATH does not show where it lies. A `$NAME`
 * counts where that variable is set. Nothing here holds a sign-in: `~/.cargo` does, for one.
 */
const INSTALLS = `
  $NVM_DIR ~/.nvm $FNM_DIR ~/.fnm ~/.local/share/fnm ~/Library/Application?Support/fnm
  $VOLTA_HOME ~/.volta $MISE_DATA_DIR ~/.local/share/mise $XDG_DATA_HOME/mise $XDG_DATA_HOME/fnm
  $ASDF_DIR $ASDF_DATA_DIR ~/.asdf ~/.asdfrc ~/.tool-versions $PYENV_ROOT ~/.pyenv
  $UV_PYTHON_INSTALL_DIR ~/.local/share/uv/python $XDG_DATA_HOME/uv/python
  $RUSTUP_HOME ~/.rustup ~/.sdkman/candidates $HOMEBREW_PREFIX ~/.linuxbrew ~/homebrew
  $RBENV_ROOT ~/.rbenv $GOROOT $JAVA_HOME $MAVEN_HOME $ANDROID_HOME $DOTNET_ROOT $GEM_HOME`
  .trim()
  .split(/\s+/)
  .map((place) => place.replace("?", " "));

/** What a program in `bin` looks for beside it. `share` is left out, as `~/.local/share` is private. */
const BESIDE_BIN = ["bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg", "conf", "release"];

function managedInstalls(host: Whereabouts): string[] {
  return INSTALLS.flatMap((place) => {
    const [, name, rest = ""] = /^\$(\w+)(.*)/.exec(place) ?? [];
    const base = name === undefined ? place : host.env[name];
    return base ? expand(host, base + rest) : [];
  });
}

function aroundBin(folder: string): string[] {
  return basename(folder) === "bin" ? BESIDE_BIN.map((name) => join(dirname(folder), name)) : [];
}

/** All that the program in this file is likely to load. */
export function installOf(file: string): string[] {
  const target = real(file);
  const modules = /^.*?\/node_modules(?=\/)/.exec(target)?.[0];
  return [file, target, ...(modules ? [modules] : aroundBin(dirname(target)))];
}

function onPath(folder: string): string[] {
  const found = statSync(folder, { throwIfNoEntry: false })?.isDirectory()
    ? readdirSync(folder, { withFileTypes: true })
    : [];
  const links = found.filter((entry) => entry.isSymbolicLink());
  const targets = links.map(({ name }) => real(join(folder, name)));
  const programs = targets.filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
  return [folder, ...aroundBin(folder), ...programs.flatMap(installOf)];
}

export function toolchains(host: Whereabouts, path: string, closed: string[]): string[] {
  const folders = path.split(delimiter).map(real);
  const inside = folders.filter((folder) => isWithin(folder, closed) && !closed.includes(folder));
  // Millwright's own helpers run on this Node. An editor's needs the files beside it.
  const node = [...installOf(process.execPath), dirname(process.execPath)];
  return [...managedInstalls(host), ...inside.flatMap(onPath), ...node];
}

/** A channel's program, and the scripts among its arguments, each with the package that it is in. */
export function channelProgram([name = "", ...args]: string[], path: string): string[] {
  const isFile = (arg: string): boolean =>
    isAbsolute(arg) && existsSync(arg) && statSync(arg).isFile();
  const files = [findProgram(name, path) ?? [], args.filter(isFile)].flat();
  const isPackage = (folder: string): boolean =>
    ["package.json", "pyproject.toml"].some((manifest) => existsSync(join(folder, manifest)));
  return files.flatMap((file) => {
    const above = ["..", "../.."].map((up) => resolve(real(file), up));
    return [...installOf(file), ...above.filter(isPackage).slice(0, 1)];
  });
}
