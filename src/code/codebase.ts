// One tree's files, outlines and manifests, each read once and only when it is asked for.
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Tree } from "../core/changes/tree";
import { foldersAbove } from "../core/paths";
import type { Manifest } from "./manifests/manifest";
import { MANIFEST_NAMES, readManifest } from "./manifests/read";
import type { Outline } from "./outline";
import { readOutline } from "./outlines/read";
import { type Ecosystem, isForeign, isSample, joined, manifestEcosystem } from "./places";

/** With more paths than this, a tree lists the whole repository, which pays only for very many. */
const PATHS_PER_READ = 100;
const MAX_READS = 8;

/** Most look-ups find their file among the first few guesses. */
const GUESSES_AT_ONCE = 4;

type Texts = Map<string, string>;

function inGroups<T>(items: T[], size: number): T[][] {
  const count = Math.ceil(items.length / size);
  return Array.from({ length: count }, (_, at) => items.slice(at * size, (at + 1) * size));
}

export class Codebase {
  private readonly known = new Map<string, Promise<unknown>>();
  private outlines?: ReadonlyMap<string, Outline>;
  private readonly batches = new Map<string, Promise<Texts>>();
  private batch?: { paths: string[]; texts: Promise<Texts> };

  /** With `base`, only the paths in `changed` are read from this tree. */
  constructor(
    private readonly tree: Tree,
    private readonly dist: string,
    private readonly base?: { codebase: Codebase; changed: ReadonlySet<string> },
  ) {}

  once<T>(key: string, find: () => Promise<T>): Promise<T> {
    if (!this.known.has(key)) this.known.set(key, find());
    return this.known.get(key) as Promise<T>;
  }

  /** The same files, as if `outlines` were all the code in them. */
  withOutlines(outlines: ReadonlyMap<string, Outline>): Codebase {
    const view = new Codebase(this.tree, this.dist, { codebase: this, changed: new Set() });
    view.outlines = outlines;
    return view;
  }

  private holderOf(path: string): Codebase {
    return this.base && !this.base.changed.has(path) ? this.base.codebase : this;
  }

  /** All reads requested in one turn of the event loop are batched, to start few processes. */
  private async readBatch(paths: string[]): Promise<Texts> {
    await nextTurn();
    this.batch = undefined;
    const groups =
      paths.length > PATHS_PER_READ * MAX_READS ? [paths] : inGroups(paths, PATHS_PER_READ);
    const parts = await Promise.all(groups.map((group) => this.tree.read(group)));
    return new Map(parts.flatMap((part) => [...part]));
  }

  /** Asks for the file, and gives the batch that it is read in. */
  private batchWith(path: string): Promise<Texts> {
    const holder = this.holderOf(path);
    if (holder !== this) return holder.batchWith(path);
    const known = this.batches.get(path);
    if (known) return known;
    const paths = this.batch?.paths ?? [];
    paths.push(path);
    this.batch ??= { paths, texts: this.readBatch(paths) };
    // A guess that turns out not to be needed is never awaited.
    if (paths.length === 1) this.batch.texts.catch(() => undefined);
    this.batches.set(path, this.batch.texts);
    return this.batch.texts;
  }

  async text(path: string): Promise<string | undefined> {
    return (await this.batchWith(path)).get(path);
  }

  async firstFile(guesses: string[]): Promise<string | undefined> {
    for (let first = 0; first < guesses.length; first += GUESSES_AT_ONCE) {
      const group = guesses.slice(first, first + GUESSES_AT_ONCE);
      for (const path of group) void this.batchWith(path);
      for (const path of group) if ((await this.batchWith(path)).has(path)) return path;
    }
    return undefined;
  }

  list(folder: string): Promise<string[]> {
    return this.once(`list ${folder}`, () => this.tree.list(folder));
  }

  /** It takes longer in a larger repository, so it is for confirming a crossing. */
  paths(): Promise<string[]> {
    return this.once("paths", async () =>
      (await this.tree.paths()).filter((path) => !isForeign(path)),
    );
  }

  outline(path: string): Promise<Outline | undefined> {
    if (this.outlines) return Promise.resolve(this.outlines.get(path));
    return this.holderOf(path).once(`outline ${path}`, async () => {
      const text = await this.text(path);
      return text === undefined ? undefined : readOutline(this.dist, path, text);
    });
  }

  /** Those among `paths` that are manifests of the ecosystem. */
  async manifests(ecosystem: Ecosystem, paths: string[]): Promise<Manifest[]> {
    const read = (path: string): Promise<Manifest[]> =>
      this.holderOf(path).once(`manifest ${path}`, async () => {
        const text = await this.text(path);
        return text === undefined ? [] : [readManifest(ecosystem, path, text)];
      });
    const wanted = paths.filter((path) => manifestEcosystem(path) === ecosystem);
    return (await Promise.all(wanted.map(read))).flat();
  }

  async manifestAt(path: string): Promise<Manifest | undefined> {
    const ecosystem = manifestEcosystem(path);
    return ecosystem && (await this.manifests(ecosystem, [path]))[0];
  }

  /** Nearest first. */
  manifestsAbove(ecosystem: Ecosystem, path: string): Promise<Manifest[]> {
    const names = MANIFEST_NAMES[ecosystem];
    const paths = foldersAbove(path).flatMap((folder) => names.map((name) => joined(folder, name)));
    return this.manifests(ecosystem, paths);
  }

  async packageOf(ecosystem: Ecosystem, path: string): Promise<Manifest | undefined> {
    const above = await this.manifestsAbove(ecosystem, path);
    const own = above.find(({ name, isUnreadable }) => name !== undefined || isUnreadable);
    if (!own?.followsWorkspace) return own;
    const root = above.find(({ areMembersPrivate }) => areMembersPrivate !== undefined);
    return { ...own, isPrivate: root?.areMembersPrivate };
  }

  /** See `paths`. */
  everyManifest(ecosystem: Ecosystem): Promise<Manifest[]> {
    return this.once(`manifests ${ecosystem}`, async () => {
      const paths = (await this.paths()).filter((path) => !isSample(path));
      return this.manifests(ecosystem, paths);
    });
  }
}
