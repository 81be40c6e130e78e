// Tells which files a program has read, by the access times that most file systems keep.
import { spawnSync } from "node:child_process";
import { lstatSync, lutimesSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Linux notes a read only if the last one was long ago, or before the last write. */
export function markUnread(file: string): void {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (stats && !stats.isSymbolicLink()) lutimesSync(file, 0, stats.mtimeMs / 1000);
}

/** A folder is read when it is listed. A file that is gone or has been given a second name counts as read. */
export function isUnread(file: string): boolean {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  return stats?.atimeMs === 0 && (stats.isDirectory() || stats.nlink === 1);
}

/** Whether the disk records reads. One mounted with `noatime` does not. */
export function recordsReads(folder: string): boolean {
  const probe = join(folder, "probe");
  writeFileSync(probe, "probe");
  markUnread(probe);
  readFileSync(probe);
  const wasNoted = !isUnread(probe);
  rmSync(probe);
  return wasNoted;
}

/** Runs a search of our own without its counting as a read. */
export function withoutReadMarks<T>(folders: string[], search: () => T): T {
  const args = [...folders, "-atime", "+18000", "-print0"];
  const unread = String(spawnSync("find", args, { maxBuffer: Infinity }).stdout).split("\0");
  const result = search();
  for (const file of unread.filter(Boolean)) markUnread(file);
  return result;
}
