// Files that a worktree needs and git does not hold, such as `.env`. No copy leads back to its original.
import {
  copyFile,
  mkdir,
  readFile,
  readlink,
  realpath,
  rm,
  symlink,
  writeFile,
} from "node:fs/promises";
import { dirname, isAbsolute, join, posix, relative, resolve, sep } from "node:path";
import { isOutputFile, isOutputFolder } from "../core/changes/build-output";
import { decodeNames, encodeNames } from "../core/changes/raw-names";
import { foldersOf } from "../core/paths";
import { isEnvFile, withVariables } from "../core/services/env-file";
import { literalPattern } from "../core/text";
import { remove } from "../system/remove";
import { readBaseline, textDigest, writeBaseline } from "./baseline";
import type { CopyList } from "./copy-list";
import { namesIn, onDisk, statsAt } from "./disk";
import type { Repository } from "./repository";
import { untracked } from "./untracked";
import { gitFor, type Place } from "./worktree";

/** Where an install writes the checkout's own path: editable packages, and the scripts that start tools. */
const NAMES_THE_CHECKOUT =
  /\.(pth|egg-link)$|\/(__editable__[^/]*|_[^/]*editable[^/]*)\.py$|(^|\/)pyvenv\.cfg$|\/(\.?bin|Scripts)\/[^/]+$/;
const MAX_SCRIPT_BYTES = 1_000_000;
/** Beyond this many the copies are a data set, and the rest are not watched for edits. */
const MAX_WATCHED_COPIES = 2000;

/** A file in the git folder, whose time says when the last copy was made. */
const COPIED_MARK = "millwright-copied";

/** A folder on this machine, and its path in the worktree. */
type Mapping = { from: string; to: string };

/** Undefined if `path` lies outside. */
function seenFrom(folder: string, path: string): string | undefined {
  const steps = relative(folder, path).replaceAll(sep, "/");
  return /^\.\.(\/|$)/.test(steps) || isAbsolute(steps) ? undefined : steps;
}

const realPath = (path: string): Promise<string | undefined> =>
  realpath(onDisk(path), "buffer").then(decodeNames, () => undefined);

class Copier {
  readonly copied: string[] = [];
  readonly #madeFolders = new Set(["."]);

  constructor(
    private readonly checkout: string,
    private readonly worktree: string,
    private readonly wanted: string[],
    /** The worktree's tracked files, and the folders that hold them. */
    private readonly tracked: ReadonlyMap<string, "file" | "folder">,
  ) {}

  /** `within` holds the folders that were entered through links so far, innermost first. */
  async copy(source: string, path: string, within: Mapping[] = []): Promise<void> {
    const stats = statsAt(source);
    if (this.tracked.get(path) === "file") return;
    if (stats?.isSymbolicLink()) return this.#copyLink(source, path, within);
    if (stats?.isDirectory()) {
      for (const name of namesIn(source))
        await this.copy(join(source, name), `${path}/${name}`, within);
    }
    // A `.git` file is a link too.
    if (!stats?.isFile() || posix.basename(path) === ".git") return;
    if (!(await this.#clear(path))) return;
    await copyFile(onDisk(source), onDisk(this.worktree, path));
    if (NAMES_THE_CHECKOUT.test(path) && stats.size <= MAX_SCRIPT_BYTES)
      await this.#rename(source, path, stats.mode);
  }

  /** A link to something that the worktree also has is pointed there. Any other is replaced by a copy. */
  async #copyLink(source: string, path: string, within: Mapping[]): Promise<void> {
    const written = decodeNames(await readlink(onDisk(source), "buffer"));
    const real = await realPath(source);
    for (const target of [resolve(dirname(source), written), real ?? []].flat()) {
      const there = this.#inWorktree(target, path, within, real === undefined);
      if (there !== undefined)
        return this.#link(posix.relative(`/${posix.dirname(path)}`, `/${there}`) || ".", path);
    }
    // It dangles, or leads to a folder that holds the checkout.
    if (real === undefined || seenFrom(real, this.checkout) !== undefined) return;
    // An interpreter finds its libraries relative to its own path.
    const isProgram = /\/bin\/[^/]+$/.test(path) && statsAt(real)?.isFile();
    if (isProgram && isOutputFile(path) && seenFrom(this.checkout, real) === undefined)
      return this.#link(real, path);
    return this.copy(real, path, [{ from: real, to: path }, ...within]);
  }

  #inWorktree(
    target: string,
    link: string,
    within: Mapping[],
    dangles: boolean,
  ): string | undefined {
    const path = seenFrom(this.checkout, target);
    if (path !== undefined && this.tracked.has(path)) return path;
    for (const { from, to } of within) {
      const below = seenFrom(from, target);
      if (below !== undefined) return posix.join(to, below);
    }
    if (path === undefined) return undefined;
    const [top = ""] = path.split("/");
    const isCopied = this.wanted.some((one) => `${path}/`.startsWith(`${one}/`));
    // An install's link to a package's build means the worktree's own build, which is yet to be made.
    const isBuild = isOutputFolder(posix.dirname(link)) && this.tracked.has(top);
    return dangles || isCopied || isBuild || top === ".git" ? path : undefined;
  }

  async #link(target: string, path: string): Promise<void> {
    if (await this.#clear(path))
      await symlink(Buffer.from(encodeNames(target)), onDisk(this.worktree, path));
  }

  /** Replaces the checkout's path with the worktree's. */
  async #rename(source: string, path: string, mode: number): Promise<void> {
    const bytes = await readFile(onDisk(source));
    if (bytes.includes(0) || !bytes.includes(this.checkout)) return;
    const checkout = new RegExp(
      `(?<![\\w.-])${literalPattern(this.checkout)}(?![^/\\\\\\s"':;])`,
      "g",
    );
    const text = decodeNames(bytes).replaceAll(checkout, () => this.worktree);
    await rm(onDisk(this.worktree, path));
    await writeFile(onDisk(this.worktree, path), encodeNames(text), { mode });
  }

  /** Makes room for a copy. False if the commit has files there. */
  async #clear(path: string): Promise<boolean> {
    if (this.tracked.has(path)) return false;
    await this.#makeFolder(posix.dirname(path), path);
    const old = statsAt(this.worktree, path);
    if (old?.isDirectory()) await remove(join(this.worktree, path));
    else if (old) await rm(onDisk(this.worktree, path));
    this.copied.push(path);
    return true;
  }

  /** A change could have made a parent folder into a link that leads out of the worktree. */
  async #makeFolder(folder: string, path: string): Promise<void> {
    if (this.#madeFolders.has(folder)) return;
    await this.#makeFolder(posix.dirname(folder), path);
    if (statsAt(this.worktree, folder)?.isSymbolicLink()) {
      if (this.tracked.has(folder)) throw new Error(`Cannot copy ${path}: ${folder} is a link.`);
      await rm(onDisk(this.worktree, folder));
    }
    await mkdir(onDisk(this.worktree, folder), { recursive: true });
    this.#madeFolders.add(folder);
  }
}

function withFolders(files: string[]): Map<string, "file" | "folder"> {
  const all = new Map<string, "file" | "folder">([["", "folder"]]);
  for (const file of files) {
    all.set(file, "file");
    for (let at = file.indexOf("/"); at !== -1; at = file.indexOf("/", at + 1))
      all.set(file.slice(0, at), "folder");
  }
  return all;
}

async function setVariables(
  place: Place,
  path: string,
  variables: Record<string, string | null>,
): Promise<void> {
  const stats = statsAt(place.path, path);
  if (!stats?.isFile() || stats.size > MAX_SCRIPT_BYTES) return;
  const file = onDisk(place.path, path);
  const text = withVariables(decodeNames(await readFile(file)), variables);
  // The copy may be read-only, as its original is.
  await rm(file);
  await writeFile(file, encodeNames(text), { mode: stats.mode });
}

/**
 * Copies the listed files from the operator's checkout, and returns what it copied. A file that
 * either side tracks is left as the commit has it, or the checks would not see the tree that lands.
 * So is what set-up has made since, at the `kept` paths. In a copied `.env`, `variables` replace the operator's.
 */
export async function copyInto(
  repository: Repository,
  place: Place,
  { named, files }: CopyList,
  kept: string[],
  variables: Record<string, string | null> = {},
): Promise<string[]> {
  if (named.length === 0) return [];
  const [tracked, checkout] = await Promise.all([
    gitFor(repository, place).list(["ls-files", "-z"]),
    realpath(repository.root),
  ]);
  const copier = new Copier(checkout, place.path, named, withFolders(tracked));
  const made = new Set(kept);
  const isMade = (path: string): boolean => [path, ...foldersOf(path)].some((one) => made.has(one));
  for (const path of files.filter((one) => !isMade(one)))
    await copier.copy(join(checkout, path), path);

  const watched = copier.copied.filter((path) => !isOutputFile(path));
  if (Object.keys(variables).length > 0)
    for (const path of watched.filter(isEnvFile)) await setVariables(place, path, variables);
  const copies = watched.slice(0, MAX_WATCHED_COPIES).flatMap((path): [string, string][] => {
    const digest = textDigest(place.path, path);
    return digest === undefined ? [] : [[path, digest]];
  });
  const baseline = readBaseline(place.gitDir);
  if (baseline) writeBaseline(place.gitDir, { ...baseline, copies });
  await writeFile(join(place.gitDir, COPIED_MARK), "");
  return copier.copied;
}

/** What set-up has left in a worktree. A folder of copies counts once set-up has written in it. */
export async function madeBySetup(
  repository: Repository,
  place: Place,
  copied: string[],
): Promise<string[]> {
  const [files, folders] = [new Set(copied), new Set(copied.flatMap(foldersOf))];
  const copiedAtMs = statsAt(place.gitDir, COPIED_MARK)?.mtimeMs ?? 0;
  const isAltered = (path: string): boolean => {
    const stats = statsAt(place.path, path);
    if (!stats || stats.ctimeMs > copiedAtMs) return true;
    return (
      stats.isDirectory() && namesIn(place.path, path).some((name) => isAltered(`${path}/${name}`))
    );
  };
  const all = await untracked(repository, place);
  return all.filter((path) => !files.has(path) && (!folders.has(path) || isAltered(path)));
}
