import { folderHolds, folderOf, foldersAbove, nameOf } from "../../core/paths";
import type { Codebase } from "../codebase";
import { joined } from "../places";
import type { Conventions, PublicModule } from "./conventions";

async function libraryOf(code: Codebase, path: string): Promise<PublicModule | undefined> {
  const manifest = await code.packageOf("rust", path);
  if (!manifest) return undefined;
  const library = await code.firstFile([
    joined(manifest.folder, ...(manifest.entries?.["."] ?? [])),
  ]);
  const isPrivate = manifest.isPrivate === true;
  return library === undefined
    ? undefined
    : { key: manifest.name ?? manifest.folder, path: library, isPrivate };
}

const filesFor = (folder: string): string[] => [`${folder}.rs`, `${folder}/mod.rs`];

/** A module is known by the folder that its own modules would lie in. */
async function resolve(
  code: Codebase,
  path: string,
  specifier: string,
): Promise<string | undefined> {
  if (specifier.startsWith("./")) return code.firstFile([joined(folderOf(path), specifier)]);
  const library = (await libraryOf(code, path))?.path;
  if (library === undefined || specifier === "") return undefined;
  const root = folderOf(library);
  const own =
    path === library || nameOf(path) === "mod.rs" ? folderOf(path) : path.replace(/\.rs$/, "");
  const steps = specifier.split("::").map((step) => step.replace(/^r#/, ""));
  const below = steps
    .filter((step) => step !== "crate" && step !== "self")
    .map((step) => (step === "super" ? ".." : step));
  const folder = joined(steps[0] === "crate" ? root : own, ...below);
  return folder === root ? library : code.firstFile(filesFor(folder));
}

/** A crate's library may drop these from its package's name, as md-5 and rust-ini do. */
const squeezed = (name: string): string => name.replaceAll(/^(rust|lib)-?|-(rs|rust)$|[-_]/g, "");

export const rust: Conventions = {
  resolve,
  packageFor: (specifier) => specifier,
  provides: (name, specifier) => squeezed(name) === squeezed(specifier),
  async publicModules(code, path) {
    const library = await libraryOf(code, path);
    const isInside =
      nameOf(path) === "Cargo.toml" || folderHolds(folderOf(library?.path ?? ""), path);
    return library && isInside ? [library] : [];
  },
  isEntryPoint: async (code, path) => (await libraryOf(code, path))?.path === path,
  /** A module that came in with a glob, or by the older rule that paths start at the crate. */
  async isOwn(code, path, specifier) {
    const folders = [path.replace(/\.rs$/, ""), ...foldersAbove(path)];
    const modules = folders.flatMap((folder) => filesFor(joined(folder, specifier)));
    if ((await code.firstFile(modules.filter((file) => file !== path))) !== undefined) return true;
    const parents = foldersAbove(path).flatMap((folder) => [
      ...filesFor(folder),
      joined(folder, "lib.rs"),
      joined(folder, "main.rs"),
    ]);
    const outlines = await Promise.all(
      parents.filter((file) => file !== path).map((file) => code.outline(file)),
    );
    const names = outlines.flatMap((outline) => [
      ...(outline?.declarations ?? []),
      ...(outline?.reexports ?? []),
    ]);
    return names.some(({ name }) => name === specifier);
  },
};
