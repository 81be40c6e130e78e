// Copies of the store: one a day, and one before each migration.
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { DamagedStore } from "../core/refusal";
import { oneLine } from "../core/text";
import { openSqlite, type Sqlite } from "../system/sqlite";
import { explainingErrors } from "./database";

const MAX_COPIES = { daily: 7, "before-upgrade": 3 };
const BUSY_TIMEOUT_MS = 15_000;
const ENDING = ".sqlite";

export type Backup = { file: string; name: string; atMs: number };

/** Newest first. */
export function backupsIn(folder: string): Backup[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names
    .filter((name) => name.endsWith(ENDING))
    .map((name) => ({ name, file: join(folder, name), atMs: statSync(join(folder, name)).mtimeMs }))
    .toSorted((a, b) => b.atMs - a.atMs);
}

/** Gives `work` a connection of its own once every page has been read and found sound. */
function whenSound<T>(file: string, work: (sqlite: Sqlite) => T): T {
  return explainingErrors(file, () => {
    const sqlite = openSqlite(file, BUSY_TIMEOUT_MS);
    try {
      const verdict = String(sqlite.pragma("integrity_check(1)", { simple: true }));
      if (verdict !== "ok") throw new DamagedStore(file, oneLine(verdict));
      return work(sqlite);
    } finally {
      sqlite.close();
    }
  });
}

/** Throws a refusal if the file is damaged. */
export function soundVersion(file: string): number {
  return whenSound(file, (sqlite) => Number(sqlite.pragma("user_version", { simple: true })));
}

export function backupFile(folder: string, kind: keyof typeof MAX_COPIES, label: string): string {
  return join(folder, `${kind}-${label}${ENDING}`);
}

/** A damaged store is refused, so it never pushes a sound copy out. Call it with the engine's lock. */
export function backUp(store: string, folder: string, file: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const draft = join(folder, "draft");
  rmSync(draft, { force: true });
  try {
    whenSound(store, (sqlite) => sqlite.prepare("VACUUM INTO ?").run(draft));
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
  for (const [kind, max] of Object.entries(MAX_COPIES)) {
    const ofKind = backupsIn(folder).filter(({ name }) => name.startsWith(kind));
    // A clock that was set back must not make the new copy count as the oldest.
    for (const old of ofKind.slice(max)) if (old.file !== file) rmSync(old.file);
  }
}
