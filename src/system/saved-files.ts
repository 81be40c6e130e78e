// Keeps a copy of some folders, and puts back whatever has been altered in them since.
// A file is known by its change time, which no program can set, so unaltered files are never read.
import * as fs from "node:fs";
import { join, posix } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import * as z from "zod";
import { encodeNames } from "../core/changes/raw-names";
import { foldersOf } from "../core/paths";
import { writeAtomically } from "./atomic-write";
import { despiteReadOnlyFolders } from "./remove";

/** By path, each folder before what it holds. A path's characters are its bytes, so any name will do. */
type Stamps = Map<string, string>;

/** Turns the old place's name into the new one's. Only a file that holds `sign` can have that name. */
export type Renaming = { sign: string; rewrite: (text: string) => string };

const manifestSchema = z.object({
  tops: z.array(z.string()),
  stamps: z.array(z.tuple([z.string(), z.string()])),
});

/** The calls are synchronous, which is several times quicker, so the loop yields to the editor this often. */
const TURN_MS = 15;

const bytesOf = (text: string): string => Buffer.from(encodeNames(text)).toString("latin1");
const at = (root: string, path: string): fs.PathLike => {
  const whole = `${root}/${path}`;
  // Node takes text quicker than bytes.
  return /^[ -~]*$/.test(whole) ? whole : Buffer.from(`${bytesOf(root)}/${path}`, "latin1");
};
const isFolder = (stamp: string | undefined): boolean => stamp?.startsWith("folder ") === true;
const modeOf = (stamp: string): number => Number(stamp.slice("folder ".length));

function stampOf(file: fs.PathLike): string | undefined {
  const stats = fs.lstatSync(file, { throwIfNoEntry: false });
  if (!stats) return undefined;
  return stats.isDirectory()
    ? `folder ${stats.mode}`
    : `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
}

async function inTurns<T>(items: Iterable<T>, work: (item: T) => void): Promise<void> {
  let sinceMs = performance.now();
  for (const item of items) {
    work(item);
    if (performance.now() - sinceMs < TURN_MS) continue;
    await nextTurn();
    sinceMs = performance.now();
  }
}

/** Nothing is read or written through a link, which could lead anywhere. */
function isReachable(root: string, top: string): boolean {
  return foldersOf(top).every((parent) => isFolder(stampOf(at(root, parent)) ?? "folder "));
}

async function scan(root: string, tops: string[]): Promise<Stamps> {
  const stamps: Stamps = new Map();
  const paths = tops.filter((top) => isReachable(root, top));
  await inTurns(paths, (path) => {
    const stamp = stampOf(at(root, path));
    if (stamp !== undefined) stamps.set(path, stamp);
    if (!isFolder(stamp)) return;
    for (const name of fs.readdirSync(at(root, path), "latin1")) paths.push(`${path}/${name}`);
  });
  return stamps;
}

/** Build tools compare times, so a file keeps its own. */
function copyEntry(from: fs.PathLike, to: fs.PathLike, stats = fs.lstatSync(from)): void {
  if (stats.isDirectory()) fs.mkdirSync(to, { recursive: true });
  if (stats.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(from, "buffer"), to);
  if (!stats.isFile()) return;
  fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE | fs.constants.COPYFILE_EXCL);
  fs.utimesSync(to, stats.atimeMs / 1000, stats.mtimeMs / 1000);
}

/** As `copyEntry`, for a copy in another place. Throws if a file names its place and is not text. */
function moveEntry(from: fs.PathLike, to: fs.PathLike, { sign, rewrite }: Renaming): void {
  const stats = fs.lstatSync(from);
  const rewritten = (bytes: Buffer): Buffer =>
    Buffer.from(rewrite(bytes.toString("latin1")), "latin1");
  if (stats.isSymbolicLink()) return fs.symlinkSync(rewritten(fs.readlinkSync(from, "buffer")), to);
  const old = stats.isFile() && fs.readFileSync(from);
  const bytes = old && old.includes(sign) && rewritten(old);
  if (!bytes || bytes.equals(old)) return copyEntry(from, to, stats);
  // Python compiles it again.
  if (String(from).endsWith(".pyc")) return;
  if (old.includes(0)) throw new Error(`${String(from)} cannot be used in another folder.`);
  fs.writeFileSync(to, bytes, { mode: stats.mode, flag: "wx" });
  fs.utimesSync(to, stats.atimeMs / 1000, stats.mtimeMs / 1000);
}

/** The entries of `had` that differ from `wanted`, innermost first. */
function unwanted(had: Stamps, wanted: Stamps): string[] {
  const stays = (path: string, stamp: string): boolean =>
    wanted.get(path) === stamp || (isFolder(stamp) && isFolder(wanted.get(path)));
  return [...had].flatMap(([path, stamp]) => (stays(path, stamp) ? [] : path)).toReversed();
}

const removeEntry = (file: fs.PathLike): void =>
  isFolder(stampOf(file)) ? fs.rmdirSync(file) : fs.rmSync(file, { force: true });

export class SavedFiles {
  readonly #manifest: string;
  readonly #copies: string;

  /** `folder` holds the copy of what lies under `root`. */
  constructor(
    private readonly root: string,
    private readonly folder: string,
  ) {
    this.#manifest = join(folder, "manifest.json");
    this.#copies = join(folder, "files");
  }

  get isSaved(): boolean {
    return fs.existsSync(this.#manifest);
  }

  /** `paths` are relative to the root. It copies only what has changed since the last time. */
  async save(paths: string[]): Promise<void> {
    const tops = paths.map(bytesOf);
    const before = this.#read().stamps;
    // With no manifest, nothing is known of what a save that was cut short has left.
    await fs.promises.rm(this.isSaved ? this.#manifest : this.folder, {
      recursive: true,
      force: true,
    });
    const now = await scan(this.root, tops);
    await inTurns(unwanted(before, now), (path) => removeEntry(at(this.#copies, path)));
    for (const top of tops) fs.mkdirSync(at(this.#copies, posix.dirname(top)), { recursive: true });
    await inTurns(now, ([path, stamp]) => {
      if (before.get(path) !== stamp) copyEntry(at(this.root, path), at(this.#copies, path));
    });
    this.#write(tops, now);
  }

  /** The files in `except` are left as they are, and with `keepsNew` so is all that has been added. */
  restore({
    except = [],
    keepsNew = false,
  }: {
    except?: string[];
    keepsNew?: boolean;
  }): Promise<void> {
    const files = except.map(bytesOf);
    const left = new Set([...files, ...files.flatMap(foldersOf)]);
    return despiteReadOnlyFolders(this.root, async () => {
      const { tops, stamps: saved } = this.#read();
      const now = await scan(this.root, tops);
      const isNew = (path: string): boolean =>
        !saved.has(path) && foldersOf(path).every((up) => isFolder(saved.get(up) ?? "folder "));
      const spoilt = unwanted(now, saved).filter(
        (path) => !left.has(path) && !(keepsNew && isNew(path)),
      );
      await inTurns(spoilt, (path) => removeEntry(at(this.root, path)));

      // The scan has not seen the folders above the saved paths.
      const isFolderNow = (path: string): boolean =>
        isFolder(now.get(path) ?? stampOf(at(this.root, path)));
      const isInTheWay = (path: string): boolean =>
        left.has(path) && !(isFolderNow(path) && isFolder(saved.get(path) ?? "folder "));
      const missing = [...saved].filter(
        ([path, stamp]) => now.get(path) !== stamp && ![...foldersOf(path), path].some(isInTheWay),
      );
      await this.#putBack(missing, saved);
      if (missing.length > 0) this.#write(tops, saved);
    });
  }

  /** Writes what is saved at or under `top` into `folder`, which must be new or empty. "" is everything. */
  async copyTo(folder: string, top: string, renaming: Renaming): Promise<void> {
    const { tops, stamps } = this.#read();
    const placeOf = (path: string): fs.PathLike => at(folder, path.slice(bytesOf(top).length));
    if (top === "")
      for (const one of tops) fs.mkdirSync(at(folder, posix.dirname(one)), { recursive: true });
    await inTurns(stamps.keys(), (path) =>
      moveEntry(at(this.#copies, path), placeOf(path), renaming),
    );
    for (const [path, stamp] of [...stamps].toReversed())
      if (isFolder(stamp)) fs.chmodSync(placeOf(path), modeOf(stamp));
  }

  async #putBack(missing: [string, string][], stamps: Stamps): Promise<void> {
    await inTurns(missing, ([path, stamp]) => {
      if (!isReachable(this.root, path)) return;
      fs.mkdirSync(at(this.root, posix.dirname(path)), { recursive: true });
      copyEntry(at(this.#copies, path), at(this.root, path));
      if (!isFolder(stamp)) stamps.set(path, stampOf(at(this.root, path)) ?? "");
    });
    // Last, since a folder may be read-only.
    for (const [path, stamp] of missing.toReversed()) {
      if (isFolder(stamp) && isReachable(this.root, path))
        fs.chmodSync(at(this.root, path), modeOf(stamp));
    }
  }

  #read(): { tops: string[]; stamps: Stamps } {
    if (!this.isSaved) return { tops: [], stamps: new Map() };
    const { tops, stamps } = manifestSchema.parse(
      JSON.parse(fs.readFileSync(this.#manifest, "utf8")),
    );
    return { tops, stamps: new Map(stamps) };
  }

  #write(tops: string[], stamps: Stamps): void {
    fs.mkdirSync(this.folder, { recursive: true });
    writeAtomically(this.#manifest, JSON.stringify({ tops, stamps: [...stamps] }));
  }
}
