// Tells hand-written files from generated ones, where the path does not say.
import { nameOf } from "../paths";
import { literalPattern } from "../text";
import {
  folderOf,
  isFixture,
  isInSourceFolder,
  isOutputFile,
  mayBeModuleFolder,
} from "./build-output";
import { CODE, mentions, refersTo, stemOf } from "./references";

const WRITTEN_DATA = /\.(json|ya?ml|toml|md|txt|csv|xml|html|svg)$/i;
const RUN_TIME_DATA = /\/(logs?|caches?|reports?|out|outputs?|coverage)\//i;
const SHARED_SETTINGS =
  /(^|\/)(\.(github|gitlab|circleci|devcontainer)\/|\.env\.\w+$|\.(eslint|prettier|babel)rc\b)/;
/** These may hold a secret, and are meant for one machine. */
export const LOCAL_SETTINGS = /(^|\/)\.env(?!.*\.(example|sample|template)$)[^/]*$|[._]local\.\w+$/;
const THROWAWAY = /^_?(tmp|temp|scratch|debug|actual|output)[._-]/i;
const SIGNS_OF_A_TOOL =
  /auto-?generated|@generated|generated (by|from|with|file|code|automatically)|automatically generated|do not (edit|modify)|should not be edited/i;
const SIGNS_OF_A_COMPILER = /^\W+sourceMappingURL=|"__esModule"|^.{1000}/m;

/** More files than this in one round, in one place or under one ignore rule, must be generated. */
export const MAX_WRITTEN_FILES = 200;

/** The names of files that say what a project's build makes. */
export const BUILD_SETTINGS =
  /^(package\.json|tsconfig.*\.json|(GNU)?[Mm]akefile|justfile|pyproject\.toml|setup\.(py|cfg)|.+\.config\.\w+|(Grunt|gulp)file\.\w+|build\.\w+)$/;

const MANIFEST =
  /^(package\.json|composer\.json|Cargo\.toml|go\.mod|pyproject\.toml|pom\.xml|build\.gradle.*|pubspec\.yaml|.+\.(cs|fs|vb)proj)$/;

export type HiddenFile = {
  path: string;
  /** Empty for a file that is large or binary. */
  text: string;
  /** Trunk ignores this exact path, as `/lib` or `config.js` does and `lib/` or `*.log` does not. */
  isIgnoredOnPurpose: boolean;
};

export type Project = {
  /** Every path of the snapshot, and the lines that the change adds to its code and to its tests alone. */
  paths: readonly string[];
  addedText: string;
  addedTestText: string;
  /** The text of trunk's build settings, by path. */
  settings: ReadonlyMap<string, string>;
};

/** The parent folder, with its trailing slash. */
export const parentOf = (path: string): string => path.slice(0, -nameOf(path).length);

/** False if its path says that a tool made it. */
export function mayBeWritten(path: string): boolean {
  if (!isOutputFile(path)) return true;
  const isBundle = /^(builds?|out|outputs?)\/[^/]+\.([cm]?js|css|d\.ts)$/i.test(path);
  const isCode = CODE.test(path) && !isOutputFile(nameOf(path));
  return isCode && !isBundle && mayBeModuleFolder(folderOf(path));
}

/** Whether trunk's build settings name the path though no commit holds it, which means it is generated. */
export function isBuilt(place: string, { settings }: Project): boolean {
  return [...settings].some(([path, text]) => {
    const name = place.startsWith(parentOf(path)) && place.slice(parentOf(path).length);
    return name && mentions(text, `(?<![\\w-]/)${literalPattern(name)}`);
  });
}

/** Whether it is compiled from a source, as `a.css` from `a.scss` or `lib/esm/a.js` from `src/a.ts`. */
function isCompiled(path: string, sourceStems: ReadonlySet<string>): boolean {
  const names = stemOf(path).split("/");
  const twins = names.flatMap((_, at) =>
    [0, 1, 2]
      .filter((count) => at + count < names.length && !names.slice(at, at + count).includes("src"))
      .map((count) => names.toSpliced(at, count, "src").join("/")),
  );
  return [stemOf(path), ...twins].some((stem) => sourceStems.has(stem));
}

/** Returns a test of whether a file bears a sign that a tool made it. */
export function madeByTool({
  paths,
}: Project): (file: Pick<HiddenFile, "path" | "text">) => boolean {
  const sourceStems = new Set(paths.filter((path) => CODE.test(path)).map(stemOf));
  return ({ path, text }) =>
    SIGNS_OF_A_TOOL.test(text.slice(0, 1000)) ||
    (CODE.test(path) && (SIGNS_OF_A_COMPILER.test(text) || isCompiled(path, sourceStems)));
}

/** A package called `app`, or one under `src`, has its own `build` and `coverage`. */
export function pathsInPackages({ paths }: Project): (path: string) => string {
  const packages = paths.filter((path) => MANIFEST.test(nameOf(path))).map(parentOf);
  return (path) =>
    path.slice(Math.max(0, ...packages.map((one) => (path.startsWith(one) ? one.length : 0))));
}

/** `own` is the file's path in its package. */
function looksWritten(file: HiddenFile, own: string, project: Project): boolean {
  const { path, text, isIgnoredOnPurpose } = file;
  const isCode = CODE.test(path) || text.startsWith("#!");
  // A program names the data that it writes as well as the data that it reads.
  if (isIgnoredOnPurpose || isOutputFile(own))
    return (isCode || isFixture(path)) && refersTo(project.addedText, path);
  if (isCode || isFixture(path) || SHARED_SETTINGS.test(path)) return true;
  if (WRITTEN_DATA.test(path) && isInSourceFolder(own) && !RUN_TIME_DATA.test(own)) return true;
  return path.includes("/") && refersTo(project.addedText, path);
}

/**
 * The hand-written files among the new ones in each ignored folder or file. A folder is judged as a whole,
 * since both output and source folders have a few files that give no sign.
 */
export function writtenAmong(
  places: ReadonlyMap<string, HiddenFile[]>,
  project: Project,
): string[] {
  const [isMade, inPackage] = [madeByTool(project), pathsInPackages(project)];
  return [...places].flatMap(([place, all]) => {
    const files = all.filter(
      ({ path }) => !LOCAL_SETTINGS.test(path) && mayBeWritten(inPackage(path)),
    );
    // Settings name folders of source too, as an alias for `src/lib` does.
    const mayBeBuilt =
      !isInSourceFolder(inPackage(place)) || files.some((file) => file.isIgnoredOnPurpose);
    const isImported = ({ path }: HiddenFile): boolean =>
      CODE.test(path) && refersTo(project.addedText, path);
    const isThrowaway = THROWAWAY.test(nameOf(place)) && !files.some(isImported);
    if (isThrowaway || (mayBeBuilt && isBuilt(place, project))) return [];
    const others = files.filter((file) => !isMade(file));
    const isSource =
      others.length >= files.length / 2 &&
      others.some((file) => looksWritten(file, inPackage(file.path), project));
    return isSource ? others.map(({ path }) => path) : [];
  });
}
