import Database from "better-sqlite3";

export type Sqlite = Database.Database;

const NODE_20_DRIVER = "better-sqlite3-node20";

/** Version 13 needs Node-API 10 and crashes the process without it, so Node 20 gets version 12. */
export const usesNode20Driver = Number(process.versions.napi) < 10;

export function openSqlite(file: string, busyTimeoutMs: number): Sqlite {
  const Driver: typeof Database = usesNode20Driver ? require(NODE_20_DRIVER) : Database;
  return new Driver(file, { timeout: busyTimeoutMs });
}
