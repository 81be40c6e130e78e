// What set-up made in a worktree for checks, and which of the project's files it read to make it.
// With both, each run of the checks starts as it would in a fresh clone.
import { existsSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { affectsSetup, onlyInstalls, setupReadsSchema } from "../core/changes/setup-reads";
import { folderHolds, foldersOf } from "../core/paths";
import { unlessBroken } from "../core/refusal";
import { literalPattern } from "../core/text";
import { PROVER_FOLDER } from "../core/verdicts/proof";
import { isUnread, markUnread, recordsReads } from "../system/access-times";
import { writeAtomically } from "../system/atomic-write";
import { cacheDraftOf, ownCacheOf, savedFolderOf } from "../system/beside-worktree";
import { fingerprint } from "../system/fingerprint";
import { remove } from "../system/remove";
import { type Renaming, SavedFiles } from "../system/saved-files";
import { changedFiles } from "./diffs";
import { compareByTimeAndSize } from "./private-folder";
import type { Repository } from "./repository";
import { entries, SUBMODULE_ROW } from "./tree-entries";

/** `read` is absent until set-up has succeeded, and null where the disk cannot tell. */
const recordSchema = z.object({ commit: z.string(), read: setupReadsSchema.nullish() });
type SetupRecord = z.infer<typeof recordSchema>;

const withTop = (files: string[]): string[] => [...new Set(["", ...files.flatMap(foldersOf)])];

/** Each pair is two folders that lie side by side. The first is known by its whole path, or by one that goes up to it. */
function renaming(...pairs: [from: string, to: string][]): Renaming {
  const names = new Map(pairs.map(([from, to]) => [basename(from), basename(to)]));
  const [first = ""] = pairs[0] ?? [];
  const parent = literalPattern(basename(dirname(first)));
  const any = [...names.keys()].map(literalPattern).toReversed().join("|");
  const pattern = new RegExp(`(?<=(?:${parent}|\\.\\.)/)(?:${any})(?![\\w-])`, "g");
  const rewrite = (text: string): string =>
    text.replace(pattern, (name) => names.get(name) ?? name);
  return { sign: `/${basename(first)}`, rewrite };
}

export class SavedSetup {
  readonly #folder: string;
  readonly #recordFile: string;
  readonly #made: SavedFiles;
  readonly #cache: SavedFiles;

  constructor(
    private readonly repository: Repository,
    private readonly worktree: string,
  ) {
    this.#folder = savedFolderOf(worktree);
    this.#recordFile = join(this.#folder, "setup.json");
    this.#made = new SavedFiles(worktree, join(this.#folder, "made"));
    this.#cache = new SavedFiles(dirname(worktree), join(this.#folder, "cache"));
  }

  /** Call it with `commit` checked out, just before set-up starts. */
  async begin(commit: string): Promise<void> {
    this.#write({ commit });
    await this.#restoreCache();
    await compareByTimeAndSize(this.worktree);
    const files = await this.#filesOf(commit);
    for (const path of [...files, ...withTop(files)]) markUnread(join(this.worktree, path));
  }

  /** Call it once set-up has succeeded. `listMade` runs last, so that it does not count as a read. */
  async finish(listMade: () => Promise<string[]>): Promise<string[]> {
    const commit = this.#record()?.commit;
    if (commit === undefined) return listMade();
    const all = await this.#filesOf(commit);
    const submodules = new Set(await this.#filesOf(commit, SUBMODULE_ROW));
    // A read of a file inside a submodule leaves no trace on its folder.
    const wasRead = (path: string): boolean =>
      submodules.has(path) || !isUnread(join(this.worktree, path));
    const [files, listed] = [all.filter(wasRead), new Set(withTop(all).filter(wasRead))];
    const made = await listMade();
    const builds = !onlyInstalls(made);
    const folders = withTop(all).map((path): [string, boolean] => [
      path,
      builds && listed.has(path),
    ]);
    try {
      await this.#made.save(made);
      await this.#saveCache();
      this.#write({ commit, read: recordsReads(this.#folder) ? { files, folders } : null });
    } catch {
      // With no room for the copy, set-up runs again each time.
      await remove(this.#folder);
    }
    return made;
  }

  /** Whether set-up would make the same at `commit`, going by the files that it read. */
  async serves(commit: string): Promise<boolean> {
    const record = this.#record();
    if (record?.read === undefined) return false;
    // The commit that it ran on may have been collected since.
    return !(await this.readsChange(record.commit, commit).catch(() => true));
  }

  /** Whether the last set-up read a file that differs between the two commits. */
  async readsChange(from: string, to: string): Promise<boolean> {
    const read = this.#record()?.read;
    if (read === undefined || from === to) return false;
    const all = await changedFiles(this.repository.git, { base: { commit: from }, commit: to });
    const changed = all.filter(({ path }) => !folderHolds(PROVER_FOLDER, path));
    return read === null ? changed.length > 0 : affectsSetup(read, changed);
  }

  /** Call it with `commit` checked out. If it fails, set-up runs again. */
  async restore({ commit, kept }: { commit: string; kept: string[] }): Promise<void> {
    try {
      if (kept.length > 0 && this.#made.isSaved)
        await this.#made.restore({ except: await this.#filesOf(commit) });
      await this.#restoreCache();
    } catch (error) {
      await remove(this.#folder);
      throw error;
    }
  }

  /**
   * Gives an empty worktree of the same project what set-up made here, with the paths in it changed to
   * the new place. `cache` is that worktree's, and is filled unless it exists. `saved` is its own saved
   * set-up, if it keeps one. Throws if that cannot be done.
   */
  async copyTo(
    { worktree, cache, saved }: { worktree: string; cache: string; saved?: SavedSetup },
    { commit, kept }: { commit: string; kept: string[] },
  ): Promise<void> {
    const [before, record] = [fingerprint([this.#recordFile]), this.#record()];
    if (!record || !(await this.serves(commit)) || !this.#made.isSaved || !this.#cache.isSaved)
      throw new Error("No set-up is saved for this commit.");
    const [ownCache, draft] = [ownCacheOf(this.worktree), cacheDraftOf(worktree)];
    await remove(draft);
    try {
      await this.#made.copyTo(worktree, "", renaming([this.worktree, worktree], [ownCache, cache]));
      // A cache may name any worktree, since agents' worktrees share one.
      if (!existsSync(cache))
        await this.#cache.copyTo(draft, basename(ownCache), renaming([ownCache, cache]));
      if (fingerprint([this.#recordFile]) !== before) throw new Error("Set-up is running again.");
      if (existsSync(draft)) renameSync(draft, cache);
    } finally {
      await remove(draft);
    }
    if (!saved) return;
    await saved.#made.save(kept);
    await saved.#saveCache();
    saved.#write(record);
  }

  /** Some tools fetch only as the checks run. What they add for trunk need not be fetched again. */
  async keepDownloads(): Promise<void> {
    if (!existsSync(ownCacheOf(this.worktree))) return;
    await this.#cache.restore({ keepsNew: true });
    await this.#saveCache();
  }

  #saveCache(): Promise<void> {
    return this.#cache.save([basename(ownCacheOf(this.worktree))]);
  }

  #restoreCache(): Promise<void> {
    return this.#cache.isSaved ? this.#cache.restore({}) : remove(ownCacheOf(this.worktree));
  }

  #write(record: SetupRecord): void {
    mkdirSync(this.#folder, { recursive: true });
    writeAtomically(this.#recordFile, JSON.stringify(record));
  }

  #record(): SetupRecord | undefined {
    return unlessBroken(() =>
      recordSchema.parse(JSON.parse(readFileSync(this.#recordFile, "utf8"))),
    );
  }

  async #filesOf(commit: string, only?: RegExp): Promise<string[]> {
    return (await entries(this.repository.git, ["-r", commit], only)).map(({ path }) => path);
  }
}
