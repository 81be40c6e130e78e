import { openSqlite } from "./sqlite";

export type Lock = { release(): void };

/**
 * Takes a lock that the OS drops when this process dies, or returns undefined if another has it. Keep a
 * reference to it: garbage collection of the connection releases it.
 */
export function tryLock(file: string, timeoutMs = 0): Lock | undefined {
  const connection = openSqlite(file, timeoutMs);
  try {
    connection.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return { release: () => connection.close() };
  } catch (error) {
    connection.close();
    if (error instanceof Error && "code" in error && error.code === "SQLITE_BUSY") return undefined;
    throw error;
  }
}
