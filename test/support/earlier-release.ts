// Turns what this build has made into what a release without ids left: its store, folders, refs and pages.
import { readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { storeFile } from "../../src/engine/state/context";
import { migrations } from "../../src/store/migrations";
import { openSqlite } from "../../src/system/sqlite";
import type { Shop } from "./shop";

const OLD_SHAPE = `
  ALTER TABLE duePages RENAME TO papers;
  ALTER TABLE projects RENAME COLUMN workBranchFault TO papersFault;
  ALTER TABLE projects RENAME COLUMN verifiedSetup TO verifiedRecipe;
  ALTER TABLE tasks RENAME COLUMN isSelfFiled TO isLeashed;
  ALTER TABLE remoteRuns RENAME COLUMN pushed TO parcel;
  ALTER TABLE chatLink RENAME COLUMN obstacle TO trouble;
  UPDATE tasks SET counters = replace(counters, '"failures"', '"setbacks"');
  UPDATE tasks SET progress = (
    SELECT json_group_object(field.key, part.value -> field.fullkey)
    FROM json_each(json_array(origin, progress, counters, build)) AS part, json_each(part.value) AS field
  )`;

function writeOldStore(file: string, format: number) {
  const old = openSqlite(`${file}.old`, 0);
  old.exec(`${migrations.slice(0, format).join(";")}; PRAGMA user_version = ${format}`);
  old.exec("PRAGMA foreign_keys = OFF");
  old.prepare("ATTACH ? AS today").run(file);
  const names = (sql: string) => old.prepare(sql).pluck().all() as string[];
  for (const table of names(
    "SELECT name FROM main.sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'",
  )) {
    const columns = names(
      `SELECT '"' || name || '"' FROM pragma_table_info('${table}', 'main')`,
    ).join();
    old.exec(`REPLACE INTO main.${table} (${columns}) SELECT ${columns} FROM today.${table}`);
  }
  old.close();
  renameSync(`${file}.old`, file);
}

/** Call it with the store closed. Only the last commit of trunk may be a task's. */
export function asEarlierRelease({ context: { home }, repo }: Shop, format: number) {
  const today = openSqlite(storeFile(home), 0);
  const sessions = today.prepare("SELECT id, uid FROM sessions").all() as { id; uid }[];
  for (const { id, uid } of sessions)
    renameSync(join(home.sessions, uid), join(home.sessions, String(id)));

  const landed = repo.git("rev-parse", "main");
  const message = repo.git("log", "-1", "--format=%B").replace(/\nMillwright-Id: .*/, "");
  repo.git("commit", "--quiet", "--amend", "--message", message);
  const amended = repo.git("rev-parse", "main");
  today.prepare('UPDATE tasks SET "commit" = ? WHERE "commit" = ?').run(amended, landed);
  today.exec(OLD_SHAPE);
  today.close();
  writeOldStore(storeFile(home), format);

  const folder = join(home.worktrees, "shop-1");
  renameSync(join(home.worktrees, readdirSync(home.worktrees)[0]), folder);
  for (const name of readdirSync(join(repo.path, ".git", "worktrees")))
    repo.write({ [`.git/worktrees/${name}/gitdir`]: `${join(folder, name, ".git")}\n` });
  for (const made of [".git/millwright", ".git/refs/millwright/ids"])
    rmSync(join(repo.path, made), { recursive: true });
  for (const made of [home.backups, join(home.state, "work")]) rmSync(made, { recursive: true });

  const pages = join(home.root, "pages");
  repo.git("worktree", "add", "--quiet", pages, "millwright/work");
  repo.git("-C", pages, "rm", "--quiet", "HOME");
  repo.git("-C", pages, "commit", "--quiet", "--message", "Record");
  repo.git("worktree", "remove", pages);
}
