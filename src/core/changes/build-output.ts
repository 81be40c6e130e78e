// Guesses from its path whether a git-ignored file was generated.
import { foldersOf, nameOf } from "../paths";
import { isLockFile } from "./dependency-files";
import { testFileMatcher } from "./test-files";

export const anyOf = (words: string): string => `(${words.trim().split(/\s+/).join("|")})`;

/** Tools' folders, at any depth. The last pattern is any dot folder but the few that people write in. */
const TOOLS_FOLDER = new RegExp(
  `^${anyOf(`node_modules bower_components jspm_packages __pycache__ __pypackages__ site-packages
    venv .+\\.(egg|dist)-info dist([-_].+)? _build _site _*generated_* gen htmlcov lcov-report CMakeFiles
    cmake-build-.+ Pods DerivedData elm-stuff zig-(out|cache) bazel-.+ test-results
    playwright-report storybook-static tmp temp scratch _output _actual
    \\.(?!(github|gitlab|circleci|devcontainer|storybook|changeset|husky)$).+`)}$`,
  "i",
);

/** Names that mean output, except inside a source folder, where they may name a module. */
const USUAL_OUTPUT_FOLDER = new RegExp(
  `^${anyOf("builds? out outputs? target obj coverage logs? caches? vendor deps reports? debug release artifacts")}$`,
  "i",
);
/** These may also hold source and fixtures. The second group is output only outside a source folder. */
const TEMPORARY_FOLDER = /^(tmp|temp|scratch)$/i;
const BUILT_FOLDER = /^(dist([-_].+)?|gen)$/i;
const SOURCE_FOLDER = /(^|\/)(src|source|app|lib|pkg|internal|cmd)\//;
const FIXTURES = /(^|\/)(_*fixtures?_*|testdata|__snapshots__|golden|tests?\/(data|resources))\//i;

/** A folder that holds one of these is an install, a cache or a clone. */
export const TOOLS_MARKS = [".git", "CACHEDIR.TAG", "pyvenv.cfg", "conda-meta", "CMakeCache.txt"];

const OUTPUT_FILE = new RegExp(
  anyOf(`\\.(py[cod]|o|a|so|dylib|dll|exe|class|map|tsbuildinfo|prof|profraw|db|sqlite3?)$
    \\.(orig|rej|bak|sw[op]|tmp|pid)$
    \\.(min|bundle|gen|generated|g|freezed|pb|actual|received)\\. _pb2(_grpc)?\\.
    ^\\.(DS_Store|coverage(\\..+)?|\\w*cache|pnp\\..+)$`),
  "i",
);

const isTest = testFileMatcher([]);

export const folderOf = (path: string): string => path.slice(0, -nameOf(path).length - 1);

export const isFixture = (path: string): boolean => FIXTURES.test(path);

export const isInSourceFolder = (path: string): boolean => SOURCE_FOLDER.test(path);

export function isOutputFolder(path: string): boolean {
  let above = "";
  for (const name of path.split("/")) {
    if (TOOLS_FOLDER.test(name)) return true;
    if (USUAL_OUTPUT_FOLDER.test(name) && !isInSourceFolder(above) && !isFixture(above))
      return true;
    above += `${name}/`;
  }
  return false;
}

/** A usual place for output that is also a likely name for a module, as `shop/cache` is. */
export function mayBeModuleFolder(path: string): boolean {
  const name = nameOf(path);
  const isUsual = USUAL_OUTPUT_FOLDER.test(name) && !/^(vendor|deps)$/i.test(name);
  return isUsual && !isOutputFolder(folderOf(path));
}

export const isTemporaryFolder = (path: string): boolean => TEMPORARY_FOLDER.test(nameOf(path));

/** The folder at or above `path` that alone makes it look like output, if its name may mislead. */
export function ambiguousFolderOf(path: string): string | undefined {
  const folder = [...foldersOf(path), path].find(isOutputFolder);
  if (folder === undefined || isOutputFolder(path.slice(folder.length + 1))) return undefined;
  const isAmongSource = isInSourceFolder(folder) || isFixture(folder);
  const mayMislead =
    isTemporaryFolder(folder) || (isAmongSource && BUILT_FOLDER.test(nameOf(folder)));
  return mayMislead ? folder : undefined;
}

export function isOutputFile(path: string): boolean {
  const name = nameOf(path);
  if (isOutputFolder(folderOf(path))) return true;
  const isLog = /\.(log|out)(\.\d+)?$/.test(name) && !isTest(path) && !isFixture(path);
  return isLog || isLockFile(path) || OUTPUT_FILE.test(name);
}
