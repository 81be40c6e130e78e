import { statSync } from "node:fs";
import { dirname } from "node:path";
import type { Statement } from "better-sqlite3";
import * as z from "zod";
import { DamagedStore, messageOf, Refusal } from "../core/refusal";
import { isDiskFull } from "../system/disk";
import { openSqlite, type Sqlite } from "../system/sqlite";
import { migrations } from "./migrations";

export const STORE_VERSION = migrations.length;

const BUSY_TIMEOUT_MS = 15_000;

export const flag = z.number().transform(Boolean);

export function json<T>(schema: z.core.$ZodType<T>): z.ZodType<T> {
  return z
    .string()
    .transform((text): unknown => JSON.parse(text))
    .pipe(schema);
}

const anyRow = z.record(z.string(), z.unknown());

/** SQLite has no booleans or objects. */
function toColumn(value: unknown): unknown {
  if (typeof value === "boolean") return Number(value);
  if (value === undefined || value === null) return null;
  return typeof value === "object" ? JSON.stringify(value) : value;
}

const inodeOf = (file: string): bigint | undefined =>
  statSync(file, { bigint: true, throwIfNoEntry: false })?.ino;

/**
 * Turns SQLite's file errors into ones that name the file. Any other error passes through.
 * `ifDamaged` is the next step for a store that has no copies to restore.
 */
export function explainingErrors<T>(file: string, work: () => T, ifDamaged?: string): T {
  try {
    return work();
  } catch (error) {
    const code = error instanceof Error && "code" in error ? String(error.code) : "";
    if (/^SQLITE_(CORRUPT|NOTADB)/.test(code) || messageOf(error) === "unsupported file format") {
      const damage = new DamagedStore(file, messageOf(error));
      throw ifDamaged === undefined ? damage : new Refusal(damage.because, ifDamaged);
    }
    // Not a refusal, which would stop the engine: it goes on once there is room.
    if (/^SQLITE_(IOERR|CANTOPEN)/.test(code) && isDiskFull(dirname(file)))
      throw new Error(`The disk is full at ${dirname(file)}. Free some space.`, { cause: error });
    if (!/^SQLITE_(CANTOPEN|READONLY)/.test(code)) throw error;
    const because = `The store ${file} cannot be used: ${messageOf(error)}.`;
    throw new Refusal(because, "Check that you may read and write it, and its folder.");
  }
}

/** One connection to the store's file. Values are always bound, never written into SQL. */
export class Database {
  readonly #file: string;
  readonly #inode: bigint | undefined;
  readonly #sqlite: Sqlite;
  readonly #statements = new Map<string, Statement>();
  readonly #onChange: () => void;
  readonly #explaining: <T>(work: () => T) => T;
  #changed = false;
  /** Writes and rollbacks on this connection. */
  #edits = 0;
  /** How many transactions on this connection have changed something. */
  revision = 0;

  constructor(file: string, onChange: () => void, ifDamaged?: string) {
    this.#explaining = (work) => explainingErrors(file, work, ifDamaged);
    this.#onChange = onChange;
    this.#file = file;
    this.#sqlite = this.#explaining(() => openSqlite(file, BUSY_TIMEOUT_MS));
    this.#inode = inodeOf(file);
    try {
      // FULL, because an intent must be on the disk before trunk moves.
      this.#explaining(() =>
        this.#sqlite.exec("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON"),
      );
    } catch (error) {
      this.close();
      throw error;
    }
  }

  get version(): number {
    return Number(this.#with("PRAGMA user_version", (query) => query.pluck().get()));
  }

  /** While this stays the same, so does the answer to every query. */
  get stamp(): string {
    this.#refuseIfReplaced();
    const version = this.#with("PRAGMA data_version", (query) => query.pluck().get());
    return `${Number(version)} ${this.#edits}`;
  }

  refuseIfNewer(): void {
    if (this.version <= STORE_VERSION) return;
    throw new Refusal(
      `A newer Millwright wrote this store (format ${this.version}; this build reads ${STORE_VERSION}).`,
      "Update Millwright, then reload the window or run the command again.",
    );
  }

  /** Call it only while holding the engine's lock. */
  migrate(): void {
    this.#sqlite.exec("PRAGMA journal_mode = WAL");
    this.transaction(() => {
      for (const migration of migrations.slice(this.version)) this.#sqlite.exec(migration);
      this.#sqlite.exec(`PRAGMA user_version = ${STORE_VERSION}`);
    });
  }

  /** Commits all of `work` or none of it. Inside another transaction, it joins that one. */
  transaction<T>(work: () => T): T {
    if (this.#sqlite.inTransaction) return work();
    this.#changed = false;
    const guarded = (): T => {
      this.#refuseIfReplaced();
      this.refuseIfNewer();
      return work();
    };
    let result: T;
    try {
      result = this.#explaining(() => this.#sqlite.transaction(guarded).immediate());
    } catch (error) {
      this.#edits++;
      throw error;
    }
    if (this.#changed) {
      this.revision++;
      this.#onChange();
    }
    return result;
  }

  /** All the queries in `work` see the store at one instant. It must not write. */
  read<T>(work: () => T): T {
    return this.#sqlite.transaction(work).deferred();
  }

  all<T>(row: z.ZodType<T>, sql: string, ...values: unknown[]): T[] {
    const found = this.#with(sql, (query) => query.all(...values.map(toColumn)));
    return found.map((entry) => row.parse(entry));
  }

  first<T>(row: z.ZodType<T>, sql: string, ...values: unknown[]): T | undefined {
    const found = this.#with(sql, (query) => query.get(...values.map(toColumn)));
    return found === undefined ? undefined : row.parse(found);
  }

  /** For a query that cannot fail to find its row, such as a sum. */
  one<T>(row: z.ZodType<T>, sql: string, ...values: unknown[]): T {
    const found = this.first(row, sql, ...values);
    if (found === undefined) throw new Error(`The store has no row for: ${sql}`);
    return found;
  }

  /** The first column of every row. */
  column<T>(cell: z.ZodType<T>, sql: string, ...values: unknown[]): T[] {
    const found = this.#with(sql, (query) => query.pluck().all(...values.map(toColumn)));
    return found.map((entry) => cell.parse(entry));
  }

  /** The one value of a query such as a count. */
  value<T>(cell: z.ZodType<T>, sql: string, ...values: unknown[]): T {
    return cell.parse(Object.values(this.one(anyRow, sql, ...values))[0]);
  }

  exists(sql: string, ...values: unknown[]): boolean {
    return this.first(z.unknown(), sql, ...values) !== undefined;
  }

  /** Returns the id of the row that it inserted, if it did. */
  write(sql: string, ...values: unknown[]): number {
    return this.transaction(() => {
      const { changes, lastInsertRowid } = this.#with(sql, (query) =>
        query.run(...values.map(toColumn)),
      );
      this.#changed ||= changes > 0;
      this.#edits += changes;
      return Number(lastInsertRowid);
    });
  }

  insert(table: string, row: object): number {
    const columns = Object.keys(row).map((column) => `"${column}"`);
    const slots = columns.map(() => "?");
    const sql = `INSERT INTO ${table} (${columns.join()}) VALUES (${slots.join()})`;
    return this.write(sql, ...Object.values(row));
  }

  update(table: string, id: number, changes: object): void {
    const columns = Object.keys(changes).map((column) => `"${column}" = ?`);
    this.write(`UPDATE ${table} SET ${columns.join()} WHERE id = ?`, ...Object.values(changes), id);
  }

  get isOpen(): boolean {
    return this.#sqlite.open;
  }

  close(): void {
    this.#sqlite.close();
  }

  /** SQLite would go on with the file that it opened, which nobody else can see any more. */
  #refuseIfReplaced(): void {
    if (inodeOf(this.#file) === this.#inode) return;
    throw new Refusal(
      `The store ${this.#file} has been replaced or deleted since this process opened it.`,
      "Reload the window, or run the command again.",
    );
  }

  #with<T>(sql: string, use: (query: Statement) => T): T {
    return this.#explaining(() => {
      const statement = this.#statements.get(sql) ?? this.#sqlite.prepare(sql);
      this.#statements.set(sql, statement);
      return use(statement);
    });
  }
}
