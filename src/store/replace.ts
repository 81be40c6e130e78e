// Puts a whole store in place in one step: a new one, or a copy in place of one that is damaged.
import { copyFileSync, existsSync, renameSync, rmSync, statSync } from "node:fs";
import { Refusal } from "../core/refusal";
import { tryLock } from "../system/lock";
import { Database } from "./database";

const LOCK_TIMEOUT_MS = 30_000;
const SIDE_FILES = ["-wal", "-shm", "-journal"];

/** Their ids skip ahead after a restore, since people have seen ids that the copy lacks. */
const NUMBERED = `projects tasks ballots backlog suggestions messages events worktrees sessions
  chatCards chores`.split(/\s+/);
const SKIP_NUMBERS = "UPDATE sqlite_sequence SET seq = (seq + 1500) / 1000 * 1000";

/**
 * Since the copy, a worktree may have served another task or been lent to the operator. So each
 * leaves its pool as it is, and a session that was open is charged for, but its files are not taken.
 */
const FORGET_WORK_UNDER_WAY = [
  `UPDATE worktrees SET lease = json_object('id', 'retired-' || id, 'taskId', NULL, 'purpose', 'retired',
    'ready', json('false'), 'copied', json('[]'), 'isOperators', json('true'))
    WHERE json_extract(lease, '$.isOperators') IS NOT 1`,
  "UPDATE sessions SET edits = 0 WHERE endedAtMs IS NULL",
  `UPDATE tasks SET progress = json_set(progress, '$.attempt', json_extract(progress, '$.attempt') + 1)
    WHERE state = 'running'`,
  "UPDATE projects SET batch = NULL",
];

/** The copy knows of no cancel, veto or pause since, so nothing goes on until the operator has looked. */
const PAUSE_PROJECTS = "UPDATE projects SET paused = 1";

function adjustRestoredCopy(database: Database): void {
  for (const name of NUMBERED) {
    if (!database.exists("SELECT 1 FROM sqlite_sequence WHERE name = ?", name))
      database.insert("sqlite_sequence", { name, seq: 0 });
  }
  for (const sql of [SKIP_NUMBERS, PAUSE_PROJECTS, ...FORGET_WORK_UNDER_WAY]) database.write(sql);
}

function draftFor(file: string, copy?: string): string {
  const draft = `${file}.draft`;
  for (const ending of ["", ...SIDE_FILES]) rmSync(draft + ending, { force: true });
  if (copy) copyFileSync(copy, draft);
  const database = new Database(draft, () => undefined);
  try {
    database.migrate();
    if (copy) database.transaction(() => adjustRestoredCopy(database));
  } finally {
    database.close();
  }
  return draft;
}

function withLock(file: string, work: () => void): void {
  const lock = tryLock(`${file}.lock`, LOCK_TIMEOUT_MS);
  if (!lock) throw new Refusal(`Another process is replacing ${file}.`, "Try again in a moment.");
  try {
    work();
  } finally {
    lock.release();
  }
}

/** So a store's file is never empty, unless it is damaged. */
export function createStoreIfMissing(file: string): void {
  if (existsSync(file)) return;
  withLock(file, () => {
    if (existsSync(file)) return;
    // SQLite would play a deleted store's log into the new one.
    for (const ending of SIDE_FILES) rmSync(file + ending, { force: true });
    renameSync(draftFor(file), file);
  });
}

/** With no `copy` the new store is empty. The old one goes to `keptAs`, with its log. */
export function replaceStore(file: string, copy: string | undefined, keptAs: string): void {
  withLock(file, () => {
    const draft = draftFor(file, copy);
    // A file is copied, since a command that found no store for an instant would make an empty one.
    const old = statSync(file, { throwIfNoEntry: false });
    if (old) (old.isFile() ? copyFileSync : renameSync)(file, keptAs);
    for (const ending of SIDE_FILES)
      if (existsSync(file + ending)) renameSync(file + ending, keptAs + ending);
    renameSync(draft, file);
  });
}
