// The source files behind the entry points that a package.json names. A resolver leads from one
// specifier to a built file. This starts from all of them, and goes back to sources in a git tree.
import { resolveExports } from "resolve-pkg-maps";
import { folderHolds, seenFrom } from "../../core/paths";
import { unlessBroken } from "../../core/refusal";
import type { Codebase } from "../codebase";
import type { Manifest } from "../manifests/manifest";
import { joined } from "../places";
import type { PublicModule } from "./conventions";
import { layoutsAbove, starIn } from "./tsconfig";

type Entry = [subpath: string, targets: string[]];

const ENDING = /(\.d)?\.[cm]?[jt]sx?$/;
const ENDINGS = [".ts", ".js", ".tsx", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts"];
const BUILT = /^((dist|lib|build|out|esm|cjs|es|types|typings|umd|commonjs)([-.]\w+)?\/)+/;

/** An import names the built file, or leaves the ending out. */
export function guessesFor(path: string): string[] {
  const stem = path.replace(ENDING, "");
  const index = joined(stem, "index");
  const guesses = stem === path ? [] : [path];
  for (const ending of ENDINGS) guesses.push(stem + ending, index + ending);
  return guesses;
}

/** Where the source of a file that a manifest names may lie, without its ending. */
async function sourceStems(
  code: Codebase,
  { path, folder }: Manifest,
  target: string,
): Promise<string[]> {
  const named = joined(target).replace(ENDING, "");
  const built = joined(folder, named);
  const configured = (await layoutsAbove(code, path)).flatMap(({ outDir, rootDir }) =>
    outDir && folderHolds(outDir, built)
      ? joined(rootDir ?? joined(folder, "src"), seenFrom(outDir, built))
      : [],
  );
  const bare = named.replace(BUILT, "");
  const usual = ["src", "source", "lib", ""].map((root) => joined(folder, root, bare));
  const inside = await code.list(folder);
  const mayExist = (stem: string): boolean => {
    const [first, ...rest] = seenFrom(folder, stem).split("/");
    return inside.some(
      (name) => name === `${first}/` || (rest.length === 0 && name.startsWith(`${first}.`)),
    );
  };
  return [
    ...new Set([...configured, ...(bare === named ? [built, ...usual] : [...usual, built])]),
  ].filter(mayExist);
}

const isCode = (target: string): boolean => ENDING.test(target) || !/\.\w+$/.test(target);

/** A file that the manifest names is its own source, unless a build makes it. */
async function sourceOf(
  code: Codebase,
  manifest: Manifest,
  target: string,
): Promise<string | undefined> {
  const named =
    /^(dist|build|out|lib)\//.test(joined(target)) || !ENDING.test(target)
      ? []
      : [joined(manifest.folder, target)];
  const stems = await sourceStems(code, manifest, target);
  return code.firstFile([...named, ...stems.flatMap(guessesFor)]);
}

function moduleOf(
  { folder, name, isPrivate = false }: Manifest,
  subpath: string,
  path?: string,
): PublicModule {
  return { key: joined(name || folder, subpath), path, isPrivate };
}

async function entryModules(
  code: Codebase,
  manifest: Manifest,
  [subpath, targets]: Entry,
): Promise<PublicModule[]> {
  const files = await Promise.all(
    targets.filter(isCode).map((target) => sourceOf(code, manifest, target)),
  );
  if (files.length === 0) return [];
  const found = [...new Set(files.filter((file) => file !== undefined))];
  // A bundle is often named after its package, and not after its source.
  const usual = guessesFor(joined(manifest.folder, "src", subpath));
  const paths = found.length > 0 ? found : [await code.firstFile(usual)];
  return paths.map((path) => moduleOf(manifest, subpath, path));
}

/** Whether the entry that Node would choose for `subpath` has any file, under any condition. */
function isExported({ entries = {} }: Manifest, subpath: string): boolean {
  const pairs = Object.entries(entries).map(([key, files]) => [key, files.map(() => "./file")]);
  return !!unlessBroken(() => resolveExports(Object.fromEntries(pairs), subpath.slice(2), []));
}

/** An entry with a `*` stands for many files, so only `path` is matched against it. */
async function patternModules(
  code: Codebase,
  manifest: Manifest,
  [subpath, targets]: Entry,
  path: string,
): Promise<PublicModule[]> {
  if (!ENDING.test(path) || (await code.text(path)) === undefined) return [];
  const stems = await Promise.all(
    targets.filter(isCode).map((target) => sourceStems(code, manifest, target)),
  );
  const [star] = stems.flat().flatMap((stem) => starIn(stem, path.replace(ENDING, "")) ?? []);
  if (star === undefined) return [];
  const own = subpath.replace("*", () => star);
  return isExported(manifest, own) ? [moduleOf(manifest, own, path)] : [];
}

export async function publicModules(code: Codebase, path: string): Promise<PublicModule[]> {
  const manifest = await code.packageOf("node", path);
  if (!manifest) return [];
  const declared = Object.entries(manifest.entries ?? {});
  const entries: Entry[] = declared.length > 0 ? declared : [[".", ["index.js"]]];
  const modules = await Promise.all(
    entries.map((entry) =>
      entry[0].includes("*")
        ? patternModules(code, manifest, entry, path)
        : code.once(`entry ${manifest.path} ${entry[0]}`, () =>
            entryModules(code, manifest, entry),
          ),
    ),
  );
  return modules.flat().filter((module) => declared.length > 0 || module.path !== undefined);
}

export async function isEntryPoint(code: Codebase, path: string): Promise<boolean> {
  const manifest = await code.packageOf("node", path);
  if (!manifest) return false;
  const programs = Object.values(manifest.commands ?? {});
  const sources = await Promise.all(programs.map((file) => sourceOf(code, manifest, file)));
  const modules = await publicModules(code, path);
  return sources.includes(path) || modules.some((module) => module.path === path);
}
