// Brings a map up to a tree. It parses, so only the mapper's process may import it.
import { randomUUID } from "node:crypto";
import { mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { readFacts } from "../../code/map/read";
import type { Git } from "../../git/git";
import { tryLock } from "../../system/lock";
import { differences, type Entry, MapCache, type Parsed } from "./cache";

/** Each batch is kept as it ends, so an update that is cut short loses little. */
const FILES_PER_BATCH = 200;
/** A larger file is generated. It is mapped by its path alone. */
const MAX_BYTES = 500_000;
const LOCK_TIMEOUT_MS = 30 * 60_000;
const WRITE_TIMEOUT_MS = 10_000;

export type Update = { files: number; changed: number; parsed: number };

function blobOf(key: string): string {
  return key.slice(0, key.indexOf("."));
}

async function textsOf(git: Git, blobs: string[]): Promise<Map<string, string>> {
  const input = (ids: string[]): string => ids.map((id) => `${id}\n`).join("");
  if (blobs.length === 0) return new Map();
  const sizes = await git.run(["cat-file", "--batch-check=%(objectsize)"], { input: input(blobs) });
  const rows = sizes.split("\n");
  const missing = rows.find((row) => !/^\d+$/.test(row));
  if (missing !== undefined) throw new Error(`git cannot read a file: ${missing}`);
  const small = blobs.filter((_, at) => Number(rows[at]) <= MAX_BYTES);
  if (small.length === 0) return new Map();
  // The output is decoded as a whole, so git's byte counts cannot say where a file ends.
  const mark = randomUUID();
  const output = await git.run(["cat-file", `--batch=${mark}`], { input: input(small) });
  const texts = output.split(`${mark}\n`).slice(1);
  return new Map(small.map((blob, at) => [blob, texts[at] ?? ""]));
}

async function parseNew(
  git: Git,
  cache: MapCache,
  dist: string,
  entries: Entry[],
): Promise<Parsed[]> {
  const wanted = new Map(
    entries.flatMap(({ path, key }) => (key === null || cache.hasBlob(key) ? [] : [[key, path]])),
  );
  const texts = await textsOf(git, [...wanted.keys()].map(blobOf));
  const parsed: Parsed[] = [];
  for (const [key, path] of wanted) {
    const text = texts.get(blobOf(key)) ?? "";
    parsed.push({ key, text, facts: await readFacts(dist, path, text) });
  }
  return parsed;
}

async function catchUp(git: Git, cache: MapCache, dist: string, tree: string): Promise<Update> {
  const entries = await differences(git, cache, tree);
  const batches = Math.max(1, Math.ceil(entries.length / FILES_PER_BATCH));
  let parsed = 0;
  for (let at = 1; at <= batches; at++) {
    const batch = entries.slice((at - 1) * FILES_PER_BATCH, at * FILES_PER_BATCH);
    const fresh = await parseNew(git, cache, dist, batch);
    cache.apply(fresh, batch, at === batches ? tree : null);
    parsed += fresh.length;
  }
  return { files: cache.fileCount, changed: entries.length, parsed };
}

const isCorrupt = (error: unknown): boolean =>
  error instanceof Error && "code" in error && /^SQLITE_(CORRUPT|NOTADB)/.test(String(error.code));

/** One process at a time, since each works from what the map held when it began. */
export async function updateMap(
  git: Git,
  { file, dist, tree, isAfresh }: { file: string; dist: string; tree: string; isAfresh: boolean },
): Promise<Update> {
  mkdirSync(dirname(file), { recursive: true });
  const lock = tryLock(`${file}.lock`, LOCK_TIMEOUT_MS);
  if (!lock) throw new Error("Another process is still building it.");
  const update = (): Promise<Update> =>
    MapCache.with(file, WRITE_TIMEOUT_MS, (cache) => catchUp(git, cache, dist, tree));
  const rebuild = (): Promise<Update> => {
    for (const ending of ["", "-wal", "-shm"]) rmSync(file + ending, { force: true });
    return update();
  };
  try {
    if (isAfresh) return await rebuild();
    return await update().catch((error: unknown) =>
      isCorrupt(error) ? rebuild() : Promise.reject(error),
    );
  } finally {
    lock.release();
  }
}
