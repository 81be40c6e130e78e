// A project's code map on disk. All of it follows from git, so the file is safe to delete.
import { mkdirSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import * as z from "zod";
import {
  definitionSchema,
  type Facts,
  importSchema,
  isMapped,
  referenceSchema,
} from "../../code/map/facts";
import { indexText } from "../../code/map/words";
import type { Git } from "../../git/git";
import { entries } from "../../git/tree-entries";
import { digest } from "../../system/fingerprint";
import type { Home } from "../../system/home";
import { openSqlite, type Sqlite } from "../../system/sqlite";

/** Raise it when the tables or a file's facts change. The map is then built afresh. */
const FORMAT = 2;

/** How long a reader outside the engine waits for a busy map. */
export const READ_TIMEOUT_MS = 5000;

/** A file is found by its path, by the names that it defines, and by all of its words. */
export const INDEXES = ["byPath", "byNames", "byText"] as const;
export type Index = (typeof INDEXES)[number];

// A search table keeps no text, so it must be told the old words to forget them.
const SCHEMA = `
  CREATE TABLE state (tree TEXT);
  INSERT INTO state VALUES (NULL);
  CREATE TABLE blobs (key TEXT PRIMARY KEY, definitions, imports, "references", names, words);
  CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT UNIQUE, key TEXT, words);
  CREATE INDEX filesByKey ON files (key);
  CREATE TABLE released (key TEXT);
  ${INDEXES.map((name) => `CREATE VIRTUAL TABLE ${name} USING fts5(words, content='', tokenize=porter);`).join("")}
  CREATE TRIGGER added AFTER INSERT ON files BEGIN
    INSERT INTO byPath (rowid, words) VALUES (new.id, new.words);
    INSERT INTO byNames (rowid, words) SELECT new.id, names FROM blobs WHERE key = new.key;
    INSERT INTO byText (rowid, words) SELECT new.id, words FROM blobs WHERE key = new.key;
  END;
  CREATE TRIGGER removed AFTER DELETE ON files BEGIN
    INSERT INTO byPath (byPath, rowid, words) VALUES ('delete', old.id, old.words);
    INSERT INTO byNames (byNames, rowid, words)
      SELECT 'delete', old.id, names FROM blobs WHERE key = old.key;
    INSERT INTO byText (byText, rowid, words)
      SELECT 'delete', old.id, words FROM blobs WHERE key = old.key;
    INSERT INTO released VALUES (old.key);
  END;
  PRAGMA user_version = 1;`;

const DROP_UNUSED_BLOBS = `
  DELETE FROM blobs WHERE key IN released AND NOT EXISTS (SELECT 1 FROM files WHERE key = blobs.key);
  DELETE FROM released;`;

const columns: { [Name in keyof Facts]: z.ZodType<Facts[Name]> } = {
  definitions: z.array(definitionSchema),
  imports: z.array(importSchema),
  references: z.array(referenceSchema),
};

/** `key` is a blob and the file's ending, which chooses the grammar. Null is a file that is gone. */
export type Entry = { path: string; key: string | null };

export type Parsed = { key: string; text: string; facts: Facts };

export function mapFile(home: Home, gitDir: string): string {
  return join(home.state, "maps", `${digest(gitDir)}-${FORMAT}.sqlite`);
}

export class MapCache {
  private readonly sqlite: Sqlite;

  /** It makes an empty map if there is none. */
  constructor(file: string, timeoutMs: number) {
    mkdirSync(dirname(file), { recursive: true });
    const sqlite = (this.sqlite = openSqlite(file, timeoutMs));
    try {
      // No write waits for the disk. A file that a power cut tears is built afresh.
      sqlite.exec("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; PRAGMA cache_size = -1000");
      const isNew = (): boolean => sqlite.pragma("user_version", { simple: true }) === 0;
      if (isNew()) sqlite.transaction(() => isNew() && sqlite.exec(SCHEMA)).immediate();
    } catch (error) {
      this.close();
      throw error;
    }
  }

  static async with<T>(
    file: string,
    timeoutMs: number,
    work: (cache: MapCache) => T | Promise<T>,
  ): Promise<T> {
    const cache = new MapCache(file, timeoutMs);
    try {
      return await work(cache);
    } finally {
      cache.close();
    }
  }

  close(): void {
    this.sqlite.close();
  }

  private values(sql: string, ...parameters: unknown[]): unknown[] {
    return this.sqlite.prepare(sql).pluck().all(parameters);
  }

  /** The tree that it maps. Null until it is whole. */
  get tree(): string | null {
    return z.string().nullable().parse(this.values("SELECT tree FROM state")[0]);
  }

  get fileCount(): number {
    return z.number().parse(this.values("SELECT count(*) FROM files")[0]);
  }

  get isEmpty(): boolean {
    return this.values("SELECT 1 FROM files LIMIT 1").length === 0;
  }

  entries(): Entry[] {
    const rows = this.sqlite.prepare("SELECT path, key FROM files").all();
    return z.array(z.object({ path: z.string(), key: z.string() })).parse(rows);
  }

  /** For a tree with the same code. It does nothing if another process has moved the map since. */
  relabel(from: string | null, tree: string): void {
    const sql = "UPDATE state SET tree = ? WHERE tree IS ?";
    this.sqlite.prepare(sql).run(tree, from);
  }

  hasBlob(key: string): boolean {
    return this.values("SELECT 1 FROM blobs WHERE key = ?", key).length > 0;
  }

  /** All or nothing. `tree` is null while more is to come, and then every blob is kept. */
  apply(parsed: Parsed[], entries: Entry[], tree: string | null): void {
    const { sqlite } = this;
    const addBlob = sqlite.prepare("INSERT OR IGNORE INTO blobs VALUES (?, ?, ?, ?, ?, ?)");
    const remove = sqlite.prepare("DELETE FROM files WHERE path = ?");
    const add = sqlite.prepare("INSERT INTO files (path, key, words) VALUES (?, ?, ?)");
    const write = (): void => {
      for (const { key, text, facts } of parsed) {
        const { definitions, imports, references } = facts;
        const lists = [definitions, imports, references].map((list) => JSON.stringify(list));
        const names = definitions.map(({ name }) => name).join(" ");
        addBlob.run(key, ...lists, indexText(names), indexText(text));
      }
      for (const { path, key } of entries) {
        remove.run(path);
        if (key !== null) add.run(path, key, indexText(path.replace(/\.\w+$/, "")));
      }
      sqlite.prepare("UPDATE state SET tree = ?").run(tree);
      if (tree !== null) sqlite.exec(DROP_UNUSED_BLOBS);
    };
    sqlite.transaction(write).immediate();
  }

  /** Undefined for a file that is not in the map. */
  factsOf<Name extends keyof Facts>(path: string, name: Name): Facts[Name] | undefined {
    const sql = `SELECT "${name}" FROM files JOIN blobs USING (key) WHERE path = ?`;
    const [json] = this.values(sql, path);
    return typeof json === "string" ? columns[name].parse(JSON.parse(json)) : undefined;
  }

  /** The terms that at most `maxFiles` files hold. It ranks nothing, so it is quick. */
  rareAmong(index: Index, terms: string[], maxFiles: number): string[] {
    const beyond = this.sqlite.prepare(`SELECT 1 FROM ${index}(?) LIMIT 1 OFFSET ${maxFiles}`);
    return terms.filter((term) => beyond.get(`"${term}"`) === undefined);
  }

  /** The files that hold any of the terms, the best first by BM25. */
  search(index: Index, terms: string[], max: number): { path: string; score: number }[] {
    if (terms.length === 0) return [];
    const best = `SELECT rowid AS id, -rank AS score FROM ${index}(?) ORDER BY rank LIMIT ?`;
    const sql = `SELECT path, score FROM (${best}) JOIN files USING (id) ORDER BY score DESC`;
    const query = terms.map((term) => `"${term}"`).join(" OR ");
    const rows = this.sqlite.prepare(sql).all(query, max);
    return z.array(z.object({ path: z.string(), score: z.number() })).parse(rows);
  }

  imports(): { path: string; specifier: string }[] {
    const sql = `SELECT files.path, value ->> 'specifier' AS specifier
      FROM files JOIN blobs USING (key), json_each(imports)`;
    const rows = this.sqlite.prepare(sql).all();
    return z.array(z.object({ path: z.string(), specifier: z.string() })).parse(rows);
  }
}

// Which files differ between a map and a tree. It parses nothing, so the engine may import it.

/** A link or a submodule is no source file, whatever its name. */
function entryOf(path: string, mode = "", blob = ""): Entry {
  return { path, key: mode.startsWith("100") ? blob + extname(path) : null };
}

/** Undefined if git no longer has the old tree. */
async function changesSince(git: Git, old: string, tree: string): Promise<Entry[] | undefined> {
  const { code, stdout } = await git.attempt(["diff-tree", "-r", "-z", "--no-renames", old, tree]);
  if (code !== 0) return undefined;
  const rows = stdout.matchAll(/:\d+ (\d+) \w+ (\w+) \w+\0([^\0]*)\0/g);
  return [...rows].map(([, mode, blob, path = ""]) => entryOf(path, mode, blob));
}

/** Compares every file, so it also takes up a map that was left half built. */
async function changesByListing(git: Git, cache: MapCache, tree: string): Promise<Entry[]> {
  const files = await entries(git, ["-r", tree]);
  const known = new Map(cache.entries().map(({ path, key }) => [path, key]));
  const changes: Entry[] = [];
  for (const { path, mode, id } of files) {
    const entry = entryOf(path, mode, id);
    if (entry.key !== (known.get(path) ?? null)) changes.push(entry);
    known.delete(path);
  }
  return [...changes, ...[...known.keys()].map((path) => entryOf(path))];
}

export async function differences(git: Git, cache: MapCache, tree: string): Promise<Entry[]> {
  const old = cache.tree;
  if (old === tree) return [];
  const changes = old === null ? undefined : await changesSince(git, old, tree);
  return (changes ?? (await changesByListing(git, cache, tree))).filter(({ path }) =>
    isMapped(path),
  );
}
