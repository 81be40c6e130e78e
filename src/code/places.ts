// What a path alone says about a file.
import { posix } from "node:path";

export type Ecosystem = "node" | "python" | "go" | "rust";

const SOURCES: [RegExp, Ecosystem][] = [
  [/\.[cm]?[jt]sx?$/i, "node"],
  [/\.pyi?$/i, "python"],
  [/\.go$/i, "go"],
  [/\.rs$/i, "rust"],
];

const MANIFESTS: [RegExp, Ecosystem][] = [
  [/(^|\/)package\.json$/, "node"],
  [/(^|\/)(pyproject\.toml|setup\.py|setup\.cfg|Pipfile)$/, "python"],
  [/(^|\/)([\w.-]*requirements[\w.-]*|requirements\/[\w.-]+)\.(txt|in)$/, "python"],
  [/(^|\/)go\.mod$/, "go"],
  [/(^|\/)Cargo\.toml$/, "rust"],
];

const OTHER_ENDINGS = `
  adb asm astro bash bat c cc clj cljc cljs cmd cob coffee cpp cr cs cu cxx dart el elm erl ex
  exs f90 fish fs gd gleam groovy h hh hpp hs hx ipynb java jl kt kts lisp lua m marko ml mli mm
  mojo nim nix pas php pl pm ps1 purs pyx r rb res rkt scala scm sh sol svelte swift tcl tf v vb vue
  zig zsh`;
const OTHER_SOURCES = new RegExp(`\\.(${OTHER_ENDINGS.trim().split(/\s+/).join("|")})$`, "i");
const OTHER_MANIFESTS =
  /(^|\/)(Gemfile|Podfile|CMakeLists\.txt|(composer|vcpkg|elm)\.json|pom\.xml|build\.(gradle|sbt)|pubspec\.yaml|deno\.jsonc?|environment\.ya?ml|[^/]+\.((cs|fs|vb)proj|gemspec|cabal))$/;

const SCHEMAS =
  /(^|[/._-])(schema|openapi|swagger)\.(json|ya?ml)$|(^|\/)schemas?\/[^/]+\.json$|(^|\/)schema\.sql$|\.(proto|graphqls?|prisma)$/i;

const FOREIGN =
  /(^|\/)(node_modules|_?vendor|third_party|testdata|tests?\/(data|cases|inputs|outputs)|(__|test-?)(fixtures?|snapshots)(__)?|\.yarn|\.millwright)\/|\.min\.js$/i;
const RECORDINGS = /(^|\/)(fixtures?|snapshots)\//i;
const SAMPLES = /(^|\/)_?(examples?|samples?|demos?|playgrounds?|docs_src)\//i;
const SUPPORTING =
  /(^|\/)(\.[^/]+|docs?|documentation|scripts?|bench|benches|benchmarks?|fuzz|xtask|hack)\//i;

const lookUp = (table: [RegExp, Ecosystem][], path: string): Ecosystem | undefined =>
  table.find(([pattern]) => pattern.test(path))?.[1];

export const sourceEcosystem = (path: string): Ecosystem | undefined => lookUp(SOURCES, path);

export const manifestEcosystem = (path: string): Ecosystem | undefined => lookUp(MANIFESTS, path);

/** Source or a manifest of a language that has no reader here. */
export const isUncovered = (path: string): boolean =>
  OTHER_SOURCES.test(path) || OTHER_MANIFESTS.test(path);

export const isSchema = (path: string): boolean => SCHEMAS.test(path);

/** Under `src`, a folder called docs or scripts is a part of the product. */
const aboveSource = (path: string): string => path.replace(/(^|\/)src\/.*/s, "$1");

/** Other people's code, and files that tests only read. */
export function isForeign(path: string): boolean {
  const isOfTests = /(^|\/)_*(tests?|specs?)_*\//i.test(path);
  return FOREIGN.test(path) || RECORDINGS.test(isOfTests ? path : aboveSource(path));
}

/** Code that shows the product in use, and is installed apart from it. */
export const isSample = (path: string): boolean => SAMPLES.test(aboveSource(path));

/** Tooling, docs and benchmarks: the project's own, but not its product. */
export const isSupporting = (path: string): boolean => SUPPORTING.test(aboveSource(path));

export function joined(...parts: string[]): string {
  return posix.join(".", ...parts).replace(/^\.\/?$|\/$/, "");
}
