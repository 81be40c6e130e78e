// Reading a worktree by the names that git gives, which need not be UTF-8. No link is followed.
import { lstatSync, readdirSync, type Stats } from "node:fs";
import { join } from "node:path";
import { isDependencyFile } from "../core/changes/dependency-files";
import { decodeNames, encodeNames, hasRawBytes } from "../core/changes/raw-names";

/** A path as Node's file functions need it. */
export function onDisk(...parts: string[]): string | Buffer {
  const path = join(...parts);
  return hasRawBytes(path) ? Buffer.from(encodeNames(path)) : path;
}

/** Undefined if it is gone, or one of its folders has become a file. */
export function statsAt(...parts: string[]): Stats | undefined {
  try {
    return lstatSync(onDisk(...parts));
  } catch {
    return undefined;
  }
}

/** Empty if the folder cannot be read. */
export function namesIn(...parts: string[]): string[] {
  try {
    return readdirSync(onDisk(...parts), "buffer").map(decodeNames);
  } catch {
    return [];
  }
}

/** Tools' settings, and at the top the names that would make the folder look like a git folder. */
const COVERED_NAME = /(^|\/)\.(?!(git)?keep$)|^[^/.]+$/;

/** A sandbox covers some names with empty files that nobody may write, and leaves them if killed. */
export function isPlaceholder(path: string, file: Stats | undefined): boolean {
  if (!file?.isFile() || file.size > 0 || (file.mode & 0o222) !== 0) return false;
  return COVERED_NAME.test(path) || isDependencyFile(path);
}
