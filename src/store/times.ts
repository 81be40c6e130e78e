// Every time in the store, for when the clock that wrote them turns out to have been wrong.
import * as z from "zod";
import type { TimeKind } from "../core/time";
import type { Database } from "./database";

/** With `key`, the column holds JSON, and the times are under that key at any depth. */
type Place = { table: string; column: string; key?: string; kind: TimeKind; where?: string };

const past = (table: string, ...columns: string[]): Place[] =>
  columns.map((column) => ({ table, column, kind: "past" }));

const PLACES: Place[] = [
  ...past("sessions", "startedAtMs", "endedAtMs"),
  ...past("tasks", "createdAtMs", "changedAtMs"),
  ...past("ballots", "openedAtMs", "closedAtMs"),
  ...["events", "backlog", "notes", "checkRuns"].flatMap((table) => past(table, "atMs")),
  ...["chatMarks", "chatCards", "chatDeliveries"].flatMap((table) => past(table, "atMs")),
  ...past("chatLink", "newsSinceMs"),
  ...past("projects", "lookedAtMs"),
  ...past("remoteRuns", "createdAtMs"),
  { table: "pullRequests", column: "state", key: "atMs", kind: "past", where: "NOT isOver" },
  { table: "channels", column: "state", key: "atMs", kind: "past" },
  { table: "channels", column: "state", key: "resetsAtMs", kind: "reset" },
  { table: "channels", column: "state", key: "untilMs", kind: "timer" },
  { table: "forgeWatches", column: "state", key: "untilMs", kind: "timer" },
  { table: "forgeWatches", column: "state", key: "lookAtMs", kind: "timer" },
  { table: "pullRequests", column: "lookAtMs", kind: "timer" },
  { table: "tasks", column: "wait", key: "retryAtMs", kind: "timer", where: "NOT finished" },
  { table: "backlog", column: "notBeforeMs", kind: "timer" },
  { table: "chatLink", column: "code", key: "expiresAtMs", kind: "timer" },
  { table: "ballots", column: "closesAtMs", kind: "window", where: "state = 'open'" },
];

const foundRow = z.object({ row: z.number(), path: z.string().nullable(), ms: z.number() });

/** `id` names where it is, and stays the same when it is changed. */
export type StoredTime = { id: string; kind: TimeKind; ms: number; set(ms: number): void };

function queryOf({ table, column, key, where = "1" }: Place): string {
  const own = `SELECT rowid AS row, ${column} AS held FROM ${table} WHERE ${where}`;
  if (key === undefined) return `SELECT row, NULL AS path, held AS ms FROM (${own})`;
  return `SELECT row, fullkey AS path, atom AS ms
    FROM (${own} AND json_valid(${column})), json_tree(held)
    WHERE key = '${key}' AND type IN ('integer', 'real')`;
}

export class Times {
  constructor(private readonly database: Database) {}

  /** When the latest event is said to have happened. It is quick enough for every tick. */
  ofLastEvent(): number {
    const sql = "SELECT coalesce((SELECT atMs FROM events ORDER BY id DESC LIMIT 1), 0)";
    return this.database.value(z.number(), sql);
  }

  after(sinceMs: number): StoredTime[] {
    return PLACES.flatMap((place) => {
      const { table, column, kind } = place;
      const sql = `SELECT * FROM (${queryOf(place)}) WHERE ms > ?`;
      return this.database.all(foundRow, sql, sinceMs).map(({ row, path, ms }) => {
        const value = path === null ? "?" : `json_set(${column}, ?, ?)`;
        const update = `UPDATE ${table} SET ${column} = ${value} WHERE rowid = ?`;
        const set = (to: number): void =>
          void this.database.write(update, ...(path === null ? [] : [path]), Math.round(to), row);
        return { id: `${table} ${row} ${column}${path ?? ""}`, kind, ms, set };
      });
    });
  }
}
