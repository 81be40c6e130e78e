// The files that an agent may have written: those of a repository's worktrees, and of the operator's
// checkouts, where its edits land.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { isWithin, real } from "../../system/paths";

/** Variables that say where programs and their code are found. */
const SEARCH_PATH =
  /^(PATH|(NODE_|PYTHON|GEM_|CLASS|GIT_EXEC_|(LD|DYLD)_LIBRARY_)PATH|PYTHONHOME|(PERL5|RUBY)LIB|LD_PRELOAD|BASH_ENV|SSH_ASKPASS|BUNDLE_GEMFILE|GEM_HOME)$/i;
/** Options, which may name code to load. */
const LOADER_OPTIONS = /^(NODE_OPTIONS|RUBYOPT|PERL5OPT|JAVA_TOOL_OPTIONS)$/;

/** The path that one of git's small files holds. */
function pointedAt(file: string): string | undefined {
  try {
    // Every git command comes here, mostly with no such file, and an exception costs far more.
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return undefined;
    const text = readFileSync(file, "utf8");
    return resolve(dirname(file), text.replace(/^gitdir: /, "").trim());
  } catch {
    // It has just gone, or cannot be read.
    return undefined;
  }
}

function checkoutAround(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : checkoutAround(dirname(folder));
}

/** A snapshot of those locations. It starts no process, since it is used to find git itself. */
export class ProjectFiles {
  /** The checkout that it was asked about comes first. */
  readonly checkouts: string[] = [];
  /** Shared by all the checkouts. No agent writes there. */
  readonly gitDir: string | undefined;
  /** The git folder of the checkout that it was asked about. */
  readonly ownGitDir: string | undefined;

  constructor(folder: string) {
    const root = checkoutAround(real(folder));
    if (root === undefined) return;
    const own = pointedAt(join(root, ".git")) ?? join(root, ".git");
    this.ownGitDir = own;
    this.gitDir = real(pointedAt(join(own, "commondir")) ?? own);
    const records = join(this.gitDir, "worktrees");
    const dotGits = (existsSync(records) ? readdirSync(records) : []).flatMap(
      (name) => pointedAt(join(records, name, "gitdir")) ?? [],
    );
    const main = basename(this.gitDir) === ".git" ? [this.gitDir] : [];
    this.checkouts = [...new Set([root, ...[...main, ...dotGits].map((path) => dirname(path))])];
  }

  /** Also true of a link that leads there, as `npm link` makes. */
  include(path: string): boolean {
    const isInside = (one: string): boolean =>
      isWithin(one, this.checkouts) && !(this.gitDir !== undefined && isWithin(one, [this.gitDir]));
    return [join(real(dirname(path)), basename(path)), real(path)].some(isInside);
  }

  /** The environment, without entries that would load a program or its code from these files. */
  withheldFrom(env: Record<string, string>): Record<string, string> {
    const isSafe = (entry: string): boolean => isAbsolute(entry) && !this.include(entry);
    const isProjects = (word: string): boolean =>
      isAbsolute(word) ? this.include(word) : word.startsWith(".");
    const entries = Object.entries(env).flatMap(([name, value]): [string, string][] => {
      if (LOADER_OPTIONS.test(name))
        return value.split(/[\s="']+|-[Ir]/).some(isProjects) ? [] : [[name, value]];
      if (!SEARCH_PATH.test(name)) return [[name, value]];
      const kept = value.split(delimiter).filter(isSafe);
      // An empty search path would mean the current folder.
      return kept.length === 0 ? [] : [[name, kept.join(delimiter)]];
    });
    return Object.fromEntries(entries);
  }
}
