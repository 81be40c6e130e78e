// TypeScript and JavaScript.
import { isBuiltin } from "node:module";
import type { Codebase } from "../codebase";
import type { Manifest } from "../manifests/manifest";
import { folderOf, isWithin, joined, seenFrom } from "../places";
import type { Conventions, PublicModule } from "./conventions";
import { layoutsAbove, starIn } from "./tsconfig";

const ENDING = /(\.d)?\.[cm]?[jt]sx?$/;
const ENDINGS = [".ts", ".js", ".tsx", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts"];
const BUILT = /^((dist|lib|build|out|esm|cjs|es|types|typings|umd|commonjs)([-.]\w+)?\/)+/;
const PACKAGE = /^(@[a-z\d][\w.-]*\/)?[a-z\d][\w.-]*(?=\/|$)/i;

/** What the program that runs the code supplies. */
const FROM_HOST = new Set(["vscode", "bun", "k6", "meteor"]);

/** An import names the built file, or leaves the ending out. */
function guessesFor(path: string): string[] {
  const stem = path.replace(ENDING, "");
  const guesses = ENDINGS.flatMap((ending) => [stem + ending, joined(stem, `index${ending}`)]);
  return stem === path ? guesses : [path, ...guesses];
}

async function aliasTargets(code: Codebase, path: string, specifier: string): Promise<string[]> {
  const aliases = (await layoutsAbove(code, path)).flatMap((layout) => layout.aliases ?? []);
  return aliases.flatMap(([alias, targets]) => {
    const star = starIn(alias, specifier);
    return star === undefined ? [] : targets.map((target) => target.replace("*", () => star));
  });
}

async function resolve(
  code: Codebase,
  path: string,
  specifier: string,
): Promise<string | undefined> {
  if (specifier.startsWith("."))
    return code.firstFile(guessesFor(joined(folderOf(path), specifier)));
  const bases = (await layoutsAbove(code, path)).flatMap(({ baseUrl }) => baseUrl ?? []);
  const targets = [
    ...(await aliasTargets(code, path, specifier)),
    ...bases.map((base) => joined(base, specifier)),
  ];
  return code.firstFile(targets.flatMap(guessesFor));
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
    outDir && isWithin(outDir, built)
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

/** An entry with a `*` stands for many files, so only `path` is held against it. */
async function modulesOf(
  code: Codebase,
  manifest: Manifest,
  [subpath, targets]: [string, string[]],
  path: string,
): Promise<PublicModule[]> {
  const { folder, isPrivate = false } = manifest;
  const stems = await Promise.all(
    targets.filter(isCode).map((target) => sourceStems(code, manifest, target)),
  );
  if (stems.length === 0) return [];
  if (subpath.includes("*")) {
    const [star] = stems.flat().flatMap((stem) => starIn(stem, path.replace(ENDING, "")) ?? []);
    if (star === undefined || !ENDING.test(path) || (await code.text(path)) === undefined)
      return [];
    const own = subpath.replace("*", () => star);
    const isBlocked = Object.entries(manifest.entries ?? {}).some(
      ([other, files]) => files.length === 0 && starIn(other, own) !== undefined,
    );
    return isBlocked ? [] : [{ key: `${folder}#${own}`, path, isPrivate }];
  }
  const found = await Promise.all(stems.map((some) => code.firstFile(some.flatMap(guessesFor))));
  const files = [...new Set(found.filter((file) => file !== undefined))];
  // A bundle is often named after its package, and not after its source.
  const usual = (): string[] => guessesFor(joined(folder, "src", subpath));
  const paths = files.length > 0 ? files : [await code.firstFile(usual())];
  return paths.map((file) => ({ key: `${folder}#${subpath}`, path: file, isPrivate }));
}

async function publicModules(code: Codebase, path: string): Promise<PublicModule[]> {
  const manifest = await code.packageOf("node", path);
  if (!manifest) return [];
  const declared = Object.entries(manifest.entries ?? {});
  const entries: [string, string[]][] = declared.length > 0 ? declared : [[".", ["index.js"]]];
  const modules = await Promise.all(
    entries.map((entry) => {
      const key = `entry ${manifest.path} ${entry[0]} ${entry[0].includes("*") ? path : ""}`;
      return code.once(key, () => modulesOf(code, manifest, entry, path));
    }),
  );
  return modules.flat().filter((module) => declared.length > 0 || module.path !== undefined);
}

function packageFor(specifier: string): string | undefined {
  const name = PACKAGE.exec(specifier)?.[0];
  return name === undefined || isBuiltin(specifier) || FROM_HOST.has(name) ? undefined : name;
}

/** The package whose types `@types/...` holds. */
export function typedBy(name: string): string | undefined {
  const typed = /^@types\/(.+)/.exec(name)?.[1];
  return typed?.includes("__") ? `@${typed.replace("__", "/")}` : typed;
}

export const node: Conventions = {
  resolve,
  publicModules,
  packageFor,
  provides: (name, specifier) => [name, typedBy(name)].includes(packageFor(specifier)),
  async isEntryPoint(code, path) {
    const manifest = await code.packageOf("node", path);
    if (!manifest) return false;
    const programs = Object.values(manifest.commands ?? {});
    const stems = await Promise.all(programs.map((file) => sourceStems(code, manifest, file)));
    if (stems.flat().includes(path.replace(ENDING, ""))) return true;
    return (await publicModules(code, path)).some((module) => module.path === path);
  },
  async isOwn(code, path, specifier) {
    if ((await resolve(code, path, specifier)) !== undefined) return true;
    // An alias may lead to a file that is generated, or is no module.
    const aliases = (await layoutsAbove(code, path)).flatMap((layout) => layout.aliases ?? []);
    if (aliases.some(([alias]) => alias !== "*" && starIn(alias, specifier) !== undefined))
      return true;
    // A bundler's config is a program. Its aliases nearly always start at one of these.
    const folder = (await code.packageOf("node", path))?.folder ?? "";
    const roots = specifier.includes("/") ? [folder, joined(folder, "src")] : [];
    const guesses = roots.flatMap((root) => guessesFor(joined(root, specifier.replace(/^@/, ""))));
    return (await code.firstFile(guesses)) !== undefined;
  },
};
